"""The platform's front door: HTTP for browsers, and one gRPC address for every service."""
