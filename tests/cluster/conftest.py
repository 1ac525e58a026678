"""One release for all the tests. With TEST_NAMESPACE, it is installed there and left running."""

import os
import secrets
from contextlib import ExitStack

import pytest

from cluster.kube import Namespace, Volumes, until
from cluster.release import Release, RtspCamera
from penwatch.client import Client, Tls
from penwatch.v1.registry_pb2 import DeletePenRequest
from serving import add_camera

DEFAULT_CLASS = "storageclass.kubernetes.io/is-default-class"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    kept = os.environ.get("TEST_NAMESPACE")
    space = Namespace(kept or f"penwatch-{secrets.token_hex(3)}").create("restricted")
    with ExitStack() as stack:
        undo = ExitStack() if kept else stack
        classes, storage_class = space.get("storageclasses")["items"], ""
        if not any(
            c["metadata"].get("annotations", {}).get(DEFAULT_CLASS) == "true" for c in classes
        ):
            volumes = Volumes(storage_class := space.namespace)
            undo.callback(volumes.remove)
        undo.callback(space.kubectl, "delete", "namespace", space.namespace)

        release = Release(space.namespace, "penwatch", storage_class)
        try:
            release.upgrade()
        finally:
            print(release.diagnosis())
        release.ca = tmp_path_factory.mktemp("release") / "ca.crt"
        release.ca.write_bytes(release.secret("penwatch-tls")["ca.crt"])
        release.address = stack.enter_context(release.forwarded("service/penwatch-grpc", 443))
        release.token = release.secret("penwatch")["admin-token"].decode()
        client = Client(release.address, release.token, Tls(ca=release.ca))
        release.client = stack.enter_context(client)
        yield release


@pytest.fixture(autouse=True)
def _diagnosis(release):
    """pytest shows it with a failure."""
    until(release.client.who_am_i)
    yield
    print(release.diagnosis())


@pytest.fixture(scope="session")
def camera(release):
    (camera := RtspCamera(release)).start()
    return camera


@pytest.fixture
def watched(release, camera):
    pens = set()

    def add(camera_id, **fields):
        pens.add(pen := add_camera(release.client, camera_id, **{"url": camera.url} | fields))
        return pen

    yield add
    for pen in pens:
        release.client.call(DeletePenRequest(pen_id=pen, with_history=True))
