"""Running the models in model_repository/, in this process or on a Triton server."""
