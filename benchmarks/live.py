"""How many RTSP cameras one `penwatch serve` holds with no lag: python live.py VIDEO CAMERAS"""

import math
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from usage import cpu_s

from penwatch.client import Client
from serving import ADMIN, Serve, add_camera, eventually
from stack.servers import Mediamtx

SHARES, SETTLE_S, WATCH_S, MOST_LAG_S = (0.7, 0.8, 0.95), 8, 60, 3
STREAMS = 5


@contextmanager
def served(video, streams=1):
    """The server, a client of it, and the addresses of cameras that show the video in a loop.

    They are at evenly spread places in it, as the pens of a fleet are not all fed in one second.
    """
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rtsp = stack.enter_context(Mediamtx(folder, "viewer"))
        for number in range(streams):
            stack.enter_context(rtsp.publishing(f"pen{number}", video, number / streams))
        server = Serve(folder=folder).start()
        stack.callback(server.kill)
        client = stack.enter_context(Client(server.address, ADMIN))
        base = f"rtsp://viewer:viewer@127.0.0.1:{rtsp.port}"
        yield server, client, [f"{base}/pen{number}" for number in range(streams)]


def holds(server, client, urls, cameras):
    """No frame is dropped, and no pen's stored tracks are more than MOST_LAG_S old."""

    def dropped():
        return sum(camera.status.frames_dropped for camera in client.cameras())

    for number in range(len(list(client.cameras())), cameras):
        url = urls[number % len(urls)]
        add_camera(client, f"farm/pen{number}/camera", url=url, pen={"head_count": 0})
    eventually(lambda: all(camera.status.frames_analysed for camera in client.cameras()))
    time.sleep(SETTLE_S)
    used_s, before = cpu_s(server.process.pid), dropped()
    time.sleep(WATCH_S)
    cores, lost = (cpu_s(server.process.pid) - used_s) / WATCH_S, dropped() - before
    lag_s = max(
        time.time() - next(client.watch_tracks(pen.id)).frame.end_s for pen in client.pens()
    )
    print(
        f"{cameras} cameras: {cores:.2f} cores, {lost} frames dropped, {lag_s:.1f} s behind",
        file=sys.stderr,
    )
    return not lost and lag_s <= MOST_LAG_S


def cameras_held(video, implied):
    """The most that held, of a few shares of what `analyze` implies; 0 if the least did not."""
    held = 0
    with served(video, STREAMS) as running:
        for cameras in (math.ceil(share * implied) for share in SHARES):
            if not holds(*running, cameras):
                break
            held = cameras
    return held


if __name__ == "__main__":
    with served(sys.argv[1], STREAMS) as running:
        sys.exit(not holds(*running, int(sys.argv[2])))
