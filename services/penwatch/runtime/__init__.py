"""gRPC servers and clients for the service objects."""
