"""What a scrape of the registry costs, with eight cameras and one ingest replica at each farm."""

import resource
import sys
import tempfile
import time
from pathlib import Path

from penwatch.ingest.stopwatch import Stopwatch
from penwatch.registry.cameras import DIALLED
from penwatch.registry.metrics import fleet_metrics
from penwatch.storage.store import NEW_PEN, Store, Tables
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.leases_pb2 import Replica
from penwatch.v1.registry_pb2 import CAMERA_STATE_LIVE, Camera, CameraStatus, Farm
from penwatch.v1.tokens_pb2 import Token

NOW_S, CAMERAS_AT_A_FARM = 1.8e9, 8


def add_farm(db: Tables, farm: str) -> None:
    replica = Replica(name=farm, site=farm, seen_s=NOW_S, measures=Stopwatch().measures())
    status = CameraStatus(
        state=CAMERA_STATE_LIVE, replica=farm, last_frame_s=NOW_S, reported_s=NOW_S
    ).SerializeToString()
    db.farms.store(Farm(id=farm))
    for pen in (f"{farm}/pen-{number}" for number in range(CAMERAS_AT_A_FARM)):
        camera = Camera(id=f"{pen}/north", url="rtsp://camera", site=farm)
        db.pens.store(Pen(id=pen, head_count=12))
        db.pen_states.add(pen_id=pen, registered=True, **NEW_PEN)
        db.cameras.store(camera, source=DIALLED, status=status)
        replica.measures.sightings[camera.id].frames = 1
    db.replicas.store(replica, id=farm, token=Token(farm_ids=[farm]).SerializeToString())


def main() -> None:
    print("cameras  series  CPU ms  peak MB")
    for cameras in map(int, sys.argv[1:] or (8, 320, 5000)):
        with tempfile.TemporaryDirectory() as folder, Store(Path(folder)) as store:
            with store.writing() as db:
                for number in range(cameras // CAMERAS_AT_A_FARM):
                    add_farm(db, f"farm-{number}")
            costs_s = []
            for _ in range(5):
                began_s = time.process_time()
                page = fleet_metrics(store, lambda: NOW_S)
                costs_s.append(time.process_time() - began_s)
        series = page.count(b"\npenwatch_")
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
        print(f"{cameras:7} {series:7} {1000 * sorted(costs_s)[2]:7.0f} {peak_mb:8.0f}")


if __name__ == "__main__":
    main()
