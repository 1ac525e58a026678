"""A release that stays up. Two cameras run throughout, as a score takes four minutes."""

import re
import time
from contextlib import ExitStack

import grpc
import httpx
import psycopg
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from tritonclient.grpc import InferenceServerClient
from tritonclient.utils import InferenceServerException

from cluster.kube import PATIENCE_S, pod, until
from cluster.release import CHART, COMPONENTS, SERVICES, Release
from penwatch.client import Client, Tls
from penwatch.errors import UnauthenticatedError
from penwatch.v1.common_pb2 import ALERT_KIND_FIGHTING
from penwatch.v1.registry_pb2 import CAMERA_STATE_LIVE, DeletePenRequest
from penwatch.v1.tracking_pb2 import TrackRequest
from serving import add_camera, minutes_ago, new_token, observed_s, self_signed

pytestmark = pytest.mark.cluster
PROFILES = {"fast": {"ghost_yolo"}, "paper": {"ghost_yolo", "yolov4"}}


@pytest.fixture(scope="module", autouse=True)
def pens(release, camera):
    client, timed = release.client, {"feeding": "FEEDING_TIMED"}
    with ExitStack() as undo:
        for name in PROFILES:
            profile = f"PROFILE_{name.upper()}"
            pen = add_camera(client, f"hill/{name}/top", pen=timed, url=camera.url, profile=profile)
            undo.callback(client.call, DeletePenRequest(pen_id=pen, with_history=True))
        yield


@pytest.fixture
def another(release):
    """Installs a second release beside the first, which lets it in."""
    spec = {"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{}]}
    with ExitStack() as undo:

        def install(name, *arguments):
            release.apply("networking.k8s.io/v1", "NetworkPolicy", {"name": name}, spec=spec)
            undo.callback(release.kubectl, "delete", "networkpolicy", name)
            other = Release(release.namespace, name, release.storage_class, *arguments)
            undo.callback(other.uninstall)
            undo.callback(lambda: print(other.diagnosis()))
            other.upgrade()
            return other

        yield install


def test_helm_test_passes_and_leaves_nothing_behind(release):
    assert "Welfare recorded them." in release.test()
    assert not [farm.id for farm in release.client.farms() if farm.id.startswith("helm-test")]


def test_every_link_is_encrypted_and_asks_who_is_calling(release):
    trust = grpc.ssl_channel_credentials(release.ca.read_bytes())

    def health(channel):
        with channel:
            request = health_pb2.HealthCheckRequest()
            return health_pb2_grpc.HealthStub(channel).Check(request, timeout=60).status

    for service in SERVICES:
        with release.forwarded(f"service/penwatch-{service}", 50051) as address:
            assert health(grpc.secure_channel(address, trust)) == 1
            if service == "tracking":
                with (
                    Client(address, "not-the-token", Tls(ca=release.ca)) as stranger,
                    pytest.raises(UnauthenticatedError),
                ):
                    stranger.call(TrackRequest())
            with pytest.raises(grpc.RpcError, match="UNAVAILABLE"):
                health(grpc.insecure_channel(address))

    own = release.secret("penwatch-tls")
    known = grpc.ssl_channel_credentials(own["ca.crt"], own["tls.key"], own["tls.crt"])
    for stranger in (trust, None):
        with release.forwarded("service/penwatch-triton", 8001) as address:
            assert InferenceServerClient(address, creds=known).is_server_ready()
            with pytest.raises(InferenceServerException):
                InferenceServerClient(address, creds=stranger).is_server_ready()

    for mode, refusal in (("disable", "no encryption"), ("require", "password authentication")):
        with (
            release.forwarded("service/penwatch-postgresql", 5432) as address,
            pytest.raises(psycopg.OperationalError, match=refusal),
        ):
            psycopg.connect(f"postgresql://penwatch:wrong@{address}/penwatch?sslmode={mode}")


def test_metrics_are_served_on_each_pods_own_address(release):
    """A forwarded port comes from loopback, so it cannot tell."""
    fetch = "import sys, urllib.request; print(urllib.request.urlopen(sys.argv[1]).status)"
    for component in (*SERVICES, "triton"):
        (found,) = release.pods(component)
        name, url = found["metadata"]["name"], f"http://{found['status']['podIP']}:9090/metrics"
        assert release.kubectl("exec", name, "--", "python3", "-c", fetch, url) == "200\n"


@pytest.mark.parametrize("profile", PROFILES)
def test_a_fight_before_an_rtsp_camera_opens_an_alert_by_way_of_triton(release, profile):
    client = release.client

    def fights():
        return [a for a in client.alerts(f"hill/{profile}") if a.kind == ALERT_KIND_FIGHTING]

    alert, *_ = until(fights)
    assert {model.name for model in alert.models} == PROFILES[profile] | {"aggression_lstm"}
    assert until(lambda: client.download(alert.snapshot.id))[:2] == b"\xff\xd8"

    def inferences():
        with release.forwarded("service/penwatch-triton", 9090) as address:
            text = httpx.get(f"http://{address}/metrics", timeout=60).text
        return dict(re.findall(r'^nv_inference_count\{model="(\w+)".*\} (\d+)', text, re.M))

    # At least one a second, where the probes make one in twelve seconds.
    before, since_s = inferences(), time.monotonic()
    time.sleep(5)
    after, elapsed_s = inferences(), time.monotonic() - since_s
    for model in PROFILES[profile]:
        assert int(after[model]) - int(before[model]) > 2 + elapsed_s / 12


def test_a_farm_with_models_on_a_volume_reports_to_the_centre(release, another, watched):
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    claim |= {"storageClassName": release.storage_class} if release.storage_class else {}
    release.apply("v1", "PersistentVolumeClaim", {"name": "models"}, spec=claim)
    release.complete(
        pod(
            "fill",
            "penwatch-models",
            [{"name": "models", "persistentVolumeClaim": {"claimName": "models"}}],
            command=["cp", "-R", "/models/cpu", "/volume/"],
            volumeMounts=[{"name": "models", "mountPath": "/volume"}],
        )
    )
    pen, since_s = watched("vale/shed/east", site="vale"), minutes_ago(1)
    token = new_token(release.client, "ingest", "vale").secret
    release.put_secret("penwatch-central", {"token": token})
    farm = another(
        "penwatch-farm",
        f"--values={CHART / 'examples/farm.yaml'}",
        f"--set=central.address=penwatch-grpc.{release.namespace}.svc:443,central.site=vale",
        f"--set-file=central.ca={release.ca}",
        "--set=models.volume.existingClaim=models,models.volume.subPath=cpu",
    )
    assert "ran the detector" in farm.test()
    until(lambda: observed_s(release.client, pen, since_s) > 3)
    assert release.client.camera("vale/shed/east").status.replica.startswith("penwatch-farm-")


def test_a_centre_runs_on_its_owners_database_and_certificate(release, another, tmp_path):
    psql = "exec", "penwatch-postgresql-0", "--", "psql", "--username=penwatch", "--tuples-only"
    release.kubectl(*psql, "-c", "DROP DATABASE IF EXISTS own", "-c", "CREATE DATABASE own")
    password = release.secret("penwatch")["database-password"].decode()
    url = (
        f"postgresql://penwatch:{password}@penwatch-postgresql.{release.namespace}.svc/own"
        "?sslmode=verify-full&sslrootcert=/database/ca.crt"
    )
    release.put_secret("own-database", {"url": url, "ca.crt": release.ca.read_text()})
    hosts = {name: f"penwatch-own-{name}" for name in ("grpc", "dashboard")}
    certificate, key, _ = self_signed(tmp_path, "public", hosts.values())
    files = {"ca.crt": certificate, "tls.crt": certificate, "tls.key": key}
    release.put_secret("own-tls", {name: path.read_text() for name, path in files.items()})
    centre = another(
        "penwatch-own",
        "--set=database.existingSecret=own-database,gateway.tlsSecret=own-tls",
        *(f"--set=gateway.{name}.host={host}" for name, host in hosts.items()),
        # Three processes then migrate the empty database at once.
        "--set=triton.enabled=false,welfare.replicas=2",
    )
    assert "The dashboard answers." in centre.test()
    assert not centre.restarts()
    assert release.kubectl(*psql, "own", "-c", "SELECT count(*) FROM tokens").strip() == "1"


def test_three_replicas_of_tracking_share_the_calls(release):
    def counts():
        pattern = r'^penwatch_rpcs_total\{code="OK",method="Track"\} (\S+)'
        texts = (httpx.get(f"http://{address}/metrics", timeout=60).text for address in addresses)
        return [float(re.search(pattern, text, re.M)[1]) for text in texts]

    with ExitStack() as stack:
        stack.callback(release.scale, "tracking", 1)
        release.scale("tracking", 3)
        addresses = [
            stack.enter_context(release.forwarded(f"pod/{each['metadata']['name']}", 9090))
            for each in release.pods("tracking")
        ]
        before = until(lambda: all(found := counts()) and found)
        after = until(lambda: sum(found := counts()) > sum(before) + 15 and found)
    shares = [(b - a) / (sum(after) - sum(before)) for a, b in zip(before, after, strict=True)]
    assert shares == pytest.approx([1 / 3] * 3, abs=0.15)


def test_an_offline_camera_fails_no_probe(release, camera, watched):
    watched("hill/dark/top", url=f"{camera.url}-nothing")
    until(lambda: "no stream" in release.client.camera("hill/dark/top").status.reason)
    # More than the three failures that readiness allows.
    time.sleep(20)
    assert all(release.pods(component) for component in COMPONENTS)
    assert not release.restarts()
    assert release.client.camera("hill/fast/top").status.state == CAMERA_STATE_LIVE


@pytest.mark.parametrize("profile", PROFILES)
def test_the_pen_gets_a_score(release, profile):
    def scored():
        return [s for s in release.client.scores(f"hill/{profile}") if s.period.HasField("score")]

    (score,) = until(scored, 2 * PATIENCE_S)
    assert PROFILES[profile] <= {model.name for model in score.models}
    parts = {part.name: part.score for part in score.period.parts if part.HasField("score")}
    # Four in five of the simulated animals are eating, and they fight 15 times an animal-hour.
    assert parts["feeding"] > 50 > parts["aggression"]
