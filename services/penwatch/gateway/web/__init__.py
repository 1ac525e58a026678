"""The dashboard: pages made on the server, and a little script that keeps them fresh."""
