"""`helm test`: a simulated pen through the release. It leaves nothing behind."""

import os
import secrets
import signal
import ssl
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import httpx

from penwatch.client import Client, Tls
from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from penwatch.simulator.scenario import Scenario
from penwatch.v1.access_pb2 import ROLE_INGEST
from penwatch.v1.common_pb2 import Pen
from penwatch.v1.registry_pb2 import Camera, DeleteFarmRequest, DeletePenRequest, Farm
from penwatch.video.pictures import encode_jpeg

SECONDS, FPS, PATIENCE_S = 4, 5, 180


def check_centre(client, jpegs, ca):
    farm = f"helm-test-{secrets.token_hex(4)}"
    pen, camera, start_s = f"{farm}/pen", f"{farm}/pen/camera", 60 * (time.time() // 60 - 1)
    with ExitStack() as undo:
        client.put_farm(Farm(id=farm, time_zone="UTC"))
        undo.callback(client.call, DeleteFarmRequest(farm_id=farm))
        client.put_pen(Pen(id=pen))
        undo.callback(client.call, DeletePenRequest(pen_id=pen, with_history=True))
        client.put_camera(Camera(id=camera))
        print("The gateway, the registry and the database took a camera.")
        list(client.push_frames(camera, ((start_s + n / FPS, j) for n, j in enumerate(jpegs))))
        print("Ingest, the models, tracking and sequence analysed its frames.")
        while client.report(pen, start_s, start_s + 60).observed_s < SECONDS - 0.5:
            time.sleep(1)
        print("Welfare recorded them.")
    trust = ssl.create_default_context(cafile=ca)
    httpx.get(f"https://{os.environ['DASHBOARD']}/healthz", verify=trust).raise_for_status()
    print("The dashboard answers.")


def check_farm(client, jpeg, ca):
    if client.who_am_i().role != ROLE_INGEST:
        sys.exit("The token of central.tokenSecret must have the role ingest.")
    print("The centre answers, and knows this farm's token.")
    with Client(os.environ["INGEST"], tls=Tls(ca=ca)) as ingest:
        ingest.detect(jpeg)
    print("Ingest reached the centre and ran the detector.")


def main():
    signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"The next step took over {PATIENCE_S} s."))
    signal.alarm(PATIENCE_S)
    renderer = Renderer(live(Scenario(seconds=SECONDS, animals=6)))
    jpegs = [encode_jpeg(renderer.shot(n / FPS).pixels) for n in range(SECONDS * FPS)]
    # A public certificate comes with no authority of its own.
    ca = path if (path := Path(os.environ["CA"])).exists() else None
    with Client(tls=Tls(ca=ca)) as client:
        if "INGEST" in os.environ:
            check_farm(client, jpegs[0], ca)
        else:
            check_centre(client, jpegs, ca)


main()
