"""What ingest times. Both ends of its heartbeat must agree on the buckets."""

STAGES = ("decode", "detect", "track", "classify", "record")
CAPTURE_TO_RECORD = "capture_to_record"
STAGE_BOUNDS_S = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
BOUNDS_S: dict[str, tuple[float, ...]] = dict.fromkeys(STAGES, STAGE_BOUNDS_S) | {
    CAPTURE_TO_RECORD: (0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5, 10, 30, 60, 600, 3600)
}
