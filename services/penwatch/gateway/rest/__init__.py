"""The REST API: a path for each gRPC method, with all else read from the protos."""
