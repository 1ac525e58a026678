"""The one pipeline, and the wiring of its services in each mode."""

# For a Helper. Named here, it can be started before anything large has been imported.
EMBEDDED_STAGES = "penwatch.pipeline.embedded:embedded_stages"
