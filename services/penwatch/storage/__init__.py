"""What is kept: tables in SQLite or PostgreSQL, and evidence in a folder or a bucket."""
