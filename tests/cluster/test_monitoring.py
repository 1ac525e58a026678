"""The chart's monitors, rules and dashboards, with a real Prometheus and a real Alertmanager."""

import subprocess
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

import httpx
import pytest
import yaml

from cluster.kube import PATIENCE_S, POLL_S, run
from cluster.release import CHART, SERVICES
from serving import eventually
from stack.prometheus import MONITORING, PROMTOOL, Alertmanager, Prometheus, panel_queries

pytestmark = pytest.mark.cluster
CAMERA = "watch/top/north"


def scrape_config(release, monitor, api):
    """What the Prometheus Operator makes of a ServiceMonitor, but by way of the API server.

    Debian's Prometheus has no Kubernetes discovery, so the endpoints are looked up here.
    """
    (endpoint,), wanted = monitor["spec"]["endpoints"], monitor["spec"]["selector"]["matchLabels"]
    selector = ",".join(f"{name}={value}" for name, value in wanted.items())
    pods = [
        (each["targetRef"]["name"], port["port"])
        for found in release.get("endpointslices", f"--selector={selector}")["items"]
        for port in found["ports"]
        if port["name"] == endpoint["port"]
        for each in found["endpoints"]
        if each["conditions"]["ready"]
    ]
    path = f"/api/v1/namespaces/{release.namespace}/pods/{{}}:{{}}/proxy/metrics"
    return {
        "job_name": monitor["metadata"]["name"],
        "scrape_interval": endpoint["interval"],
        "static_configs": [
            {
                "targets": [api],
                "labels": {
                    "namespace": release.namespace,
                    "pod": pod,
                    "instance": pod,
                    "__metrics_path__": path.format(pod, port),
                },
            }
            for pod, port in pods
        ],
        "relabel_configs": [
            {key.replace("Label", "_label"): value for key, value in step.items()}
            for step in endpoint["relabelings"]
        ],
    }


@contextmanager
def read_only_api():
    command = ["kubectl", "proxy", "--port=0", "--reject-methods=^(POST|PUT|PATCH|DELETE)$"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        try:
            yield proxy.stdout.readline().split()[-1]
        finally:
            proxy.terminate()


@pytest.fixture
def watchers(release, tmp_path_factory):
    for component in (*SERVICES, "triton"):
        release.wait_for(component, 1)
    text = run("helm", "template", release.name, CHART, "-n", release.namespace, *MONITORING)
    things = list(filter(None, yaml.safe_load_all(text)))
    (rules,) = (thing["spec"] for thing in things if thing["kind"] == "PrometheusRule")
    with read_only_api() as api, Alertmanager(tmp_path_factory.mktemp("alerts")) as alertmanager:
        scrapes = [scrape_config(release, t, api) for t in things if t["kind"] == "ServiceMonitor"]
        with Prometheus(tmp_path_factory.mktemp("series"), scrapes, rules, alertmanager) as server:
            yield server, alertmanager


def until_none(find, within_s=PATIENCE_S / 3):
    until_s = time.monotonic() + within_s
    while left := find():
        assert time.monotonic() < until_s, left
        time.sleep(3 * POLL_S)


def test_every_service_is_watched_and_each_fault_fires_its_own_alert(
    release, camera, watched, watchers
):
    prometheus, alertmanager = watchers

    def firing():
        return {each["labels"]["alertname"]: each for each in alertmanager.alerts()}

    watched(CAMERA)
    jobs = {f"penwatch-{name}" for name in (*SERVICES, "triton")}
    until_none(lambda: jobs ^ {labels["job"] for labels, _ in prometheus.query("up == 1")})
    queries = panel_queries(release.namespace, "watch")
    queries = {panel: query for panel, query in queries.items() if "nv_gpu_" not in query}
    until_none(lambda: [panel for panel, query in queries.items() if not prometheus.query(query)])
    assert not firing()

    camera.stop()
    try:
        for target in prometheus.get("/api/v1/targets").json()["data"]["activeTargets"]:
            if target["labels"]["job"] != "penwatch-triton":
                page = httpx.get(target["scrapeUrl"], timeout=30).raise_for_status().text
                run(PROMTOOL, "check", "metrics", stdin=page)
                log = release.kubectl("logs", target["labels"]["pod"])
                assert urlsplit(camera.url).password not in page + log
        alert = eventually(lambda: firing().get("PenwatchCameraOffline"), PATIENCE_S)
        assert alert["annotations"]["summary"] == f"The camera {CAMERA} gives no frames."
        assert set(firing()) == {"PenwatchCameraOffline"}
    finally:
        camera.start()

    release.scale("triton", 0)
    try:
        alert = eventually(lambda: firing().get("PenwatchTritonDown"), PATIENCE_S)
        assert alert["labels"]["severity"] == "critical"
        assert alert["annotations"]["summary"].startswith("Inference is failing at the centre")
        until_none(lambda: set(firing()) ^ {"PenwatchTritonDown"})
        # Ingest's own account agrees, which is all that a farm could give.
        failing = 'site_stage:penwatch_stage_failures:ratio1m{stage=~"detect|classify"} > 0.5'
        assert prometheus.query(failing)
    finally:
        release.scale("triton", 1)
    assert not prometheus.broken_rules()
