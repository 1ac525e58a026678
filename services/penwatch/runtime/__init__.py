"""What every server needs: settings, gRPC in both directions, access checks and periodic jobs."""
