"""The chart's monitors, rules and dashboards, with a real Prometheus and a real Alertmanager."""

import re
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest
import yaml

from cluster.kube import PATIENCE_S, POLL_S, run
from cluster.release import CHART, SERVICES
from serving import eventually
from stack.prometheus import MONITORING, PROMTOOL, Alertmanager, Prometheus, panel_queries

pytestmark = pytest.mark.cluster
CAMERA, META = "watch/top/north", "__meta_kubernetes"


def pod_metrics(api, namespace, pod):
    return f"{api}/api/v1/namespaces/{namespace}/pods/{pod}/proxy/metrics"


def scrape_config(monitor, api):
    """What the Prometheus Operator makes of a ServiceMonitor, but by way of the API server."""
    namespace, (endpoint,) = monitor["metadata"]["namespace"], monitor["spec"]["endpoints"]
    wanted = {f"{META}_endpoint_port_name": endpoint["port"]} | {
        f"{META}_service_label_{re.sub('[./]', '_', name)}": value
        for name, value in monitor["spec"]["selector"]["matchLabels"].items()
    }
    copied = {
        "namespace": f"{META}_namespace",
        "pod": f"{META}_pod_name",
        "instance": "__address__",
    }
    return {
        "job_name": monitor["metadata"]["name"],
        "scrape_interval": endpoint["interval"],
        "kubernetes_sd_configs": [
            {"role": "endpoints", "api_server": api, "namespaces": {"names": [namespace]}}
        ],
        "relabel_configs": [
            *({"action": "keep", "source_labels": [k], "regex": v} for k, v in wanted.items()),
            *({"target_label": to, "source_labels": [source]} for to, source in copied.items()),
            *(
                {key.replace("Label", "_label"): value for key, value in step.items()}
                for step in endpoint["relabelings"]
            ),
            {
                "source_labels": ["pod", "__address__"],
                "regex": r"(.+);.+:(\d+)",
                "target_label": "__metrics_path__",
                "replacement": pod_metrics("", namespace, "${1}:${2}"),
            },
            {"target_label": "__address__", "replacement": api.removeprefix("http://")},
        ],
    }


@contextmanager
def read_only_api():
    command = ["kubectl", "proxy", "--port=0", "--reject-methods=^(POST|PUT|PATCH|DELETE)$"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as proxy:
        try:
            yield f"http://{proxy.stdout.readline().split()[-1]}"
        finally:
            proxy.terminate()


@pytest.fixture
def watchers(release, tmp_path_factory):
    text = run("helm", "template", release.name, CHART, "-n", release.namespace, *MONITORING)
    things = list(filter(None, yaml.safe_load_all(text)))
    (rules,) = (thing["spec"] for thing in things if thing["kind"] == "PrometheusRule")
    with read_only_api() as api, Alertmanager(tmp_path_factory.mktemp("alerts")) as alertmanager:
        scrapes = [scrape_config(t, api) for t in things if t["kind"] == "ServiceMonitor"]
        with Prometheus(tmp_path_factory.mktemp("series"), scrapes, rules, alertmanager) as server:
            yield api, server, alertmanager


def until_none(find, within_s=PATIENCE_S / 3):
    until_s = time.monotonic() + within_s
    while left := find():
        assert time.monotonic() < until_s, left
        time.sleep(3 * POLL_S)


def test_every_service_is_watched_and_each_fault_fires_its_own_alert(
    release, camera, watched, watchers
):
    api, prometheus, alertmanager = watchers

    def firing():
        return {each["labels"]["alertname"]: each for each in alertmanager.alerts()}

    watched(CAMERA)
    jobs = {f"penwatch-{name}" for name in (*SERVICES, "triton")}
    until_none(lambda: jobs ^ {labels["job"] for labels, _ in prometheus.query("up == 1")})
    for name in SERVICES:
        pod = release.pods(name)[0]["metadata"]["name"]
        page = httpx.get(pod_metrics(api, release.namespace, f"{pod}:9090")).text
        assert "of-the-tests" not in page + release.kubectl("logs", pod)
        run(PROMTOOL, "check", "metrics", stdin=page)

    queries = panel_queries(release.namespace, "watch")
    queries = {panel: query for panel, query in queries.items() if "nv_gpu_" not in query}
    until_none(lambda: [panel for panel, query in queries.items() if not prometheus.query(query)])
    assert not firing()

    camera.stop()
    try:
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
        # Ingest's own account agrees, and would have been enough at a farm.
        assert prometheus.query('site_stage:penwatch_stage_failures:ratio1m{stage="detect"} > 0.5')
    finally:
        release.scale("triton", 1)
    assert not prometheus.broken_rules()
