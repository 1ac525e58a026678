import pytest

from browsing import NAME
from penwatch.v1.common_pb2 import Picture
from penwatch.v1.evidence_pb2 import PutEvidenceRequest
from penwatch.v1.live_pb2 import PutPictureRequest
from serving import add_camera, minutes_ago, node
from yard import JPEG, fight, seconds


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    """The farms `mine` and `theirs` each have a pen with a picture, a fight and its alert."""
    with node(tmp_path_factory.mktemp("data")) as (server, admin):
        server.admin, server.start_s = admin, minutes_ago(2)
        for farm, name in (("mine", NAME), ("theirs", "Pen of theirs")):
            camera = f"{farm}/pen/camera"
            add_camera(admin, camera, confirmed=False, pen={"name": name}, name=name)
            record = seconds(server.start_s, 20, camera=camera, episodes=[fight(server.start_s)])
            admin.call(record)
            picture = Picture(camera_id=camera, time_s=server.start_s + 5, jpeg=JPEG)
            picture.MergeFrom(Picture(width=640, height=480, frame=record.frames[5]))
            admin.call(PutPictureRequest(picture=picture))
            admin.call(PutEvidenceRequest(run=record.run, still=picture))
        yield server
