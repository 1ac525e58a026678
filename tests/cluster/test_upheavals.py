"""Upgrades, lost pods and uninstalling, while video keeps coming."""

import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing

import pytest

from cluster.kube import until
from cluster.ledger import Ledger
from cluster.release import COMPONENTS
from penwatch.client import Tls
from penwatch.runtime.connection import Connection
from penwatch.v1.history_pb2 import ListScoresRequest
from penwatch.v1.registry_pb2 import GetPenRequest

pytestmark = pytest.mark.cluster


@pytest.fixture
def ledger(release, watched):
    return Ledger(release.client, watched("moor/pushed/top", url=""))


def identities(release):
    return {each["metadata"]["uid"] for name in COMPONENTS for each in release.pods(name)}


def secrets_of(release):
    return [release.secret(name) for name in ("penwatch", "penwatch-ca", "penwatch-tls")]


def test_a_restart_of_welfare_and_the_registry_fails_no_call(release, watched):
    pen = watched("moor/idle/top", url="")
    roles, calls = ("welfare", "registry"), 0
    workloads = [f"deployment/penwatch-{role}" for role in roles]
    release.kubectl("rollout", "restart", *workloads)

    def settle():
        for role, workload in zip(roles, workloads, strict=True):
            release.kubectl("rollout", "status", workload)
            release.wait_for(role, 1)

    # The usual client would hide a failure by calling again, which the gateway never does.
    once = Connection(release.address, Tls(ca=release.ca), retrying=False)
    with closing(once), ThreadPoolExecutor(1) as pool:
        settled = pool.submit(settle)
        while wait([settled], 0.1).not_done:
            once.call(GetPenRequest(pen_id=pen), release.token)
            once.call(ListScoresRequest(parent_id=pen), release.token)
            calls += 2
    settled.result()
    assert calls > 20


def test_a_rolling_upgrade_loses_nothing_and_keeps_the_secrets(release, ledger):
    pods, secrets = identities(release), secrets_of(release)
    with ledger.pushing():
        release.upgrade(f"--set-string=podAnnotations.upgraded={time.time()}")
        for component in COMPONENTS:
            release.wait_for(component, 1)
        ledger.wait_for_more()
    assert not pods & identities(release)
    assert secrets_of(release) == secrets
    ledger.audit()


def test_deleting_each_pod_loses_nothing(release, ledger):
    with ledger.pushing():
        for component in COMPONENTS:
            release.kubectl("delete", "pod", release.selector(component))
            release.wait_for(component, 1)
            ledger.wait_for_more()
    ledger.audit()


def test_the_spool_outlives_its_pod_and_a_repeat_counts_once(release, ledger):
    release.scale("welfare", 0)
    try:
        assert [ledger.push(), ledger.push(), ledger.push(ledger.spooled[0])] == [True] * 3
        release.kubectl("delete", "pod", release.selector("ingest"), "--grace-period=1")
        release.wait_for("ingest", 1)
    finally:
        release.scale("welfare", 1)
    ledger.audit()


def test_without_its_database_welfare_is_not_ready_and_is_not_restarted(release):
    restarts = release.restarts()
    release.scale("postgresql", 0)
    try:
        until(lambda: not release.pods("welfare") + release.pods("registry"))
        assert "the database failed" in release.kubectl("events", "--types=Warning")
    finally:
        release.scale("postgresql", 1)
    for component in ("welfare", "registry"):
        release.wait_for(component, 1)
    assert release.restarts() == restarts


def test_tritons_probe_finds_a_model_that_hangs_while_triton_says_it_is_ready(release):
    script = """
        workers=$(grep -ls '/models/yolov[4]/' /proc/[0-9]*/cmdline | cut -d/ -f3)
        python3 /probe/infer.py; echo $?
        kill -STOP $workers
        python3 -c 'import sys, urllib.request as r; print(r.urlopen(sys.argv[1]).status)' \
            http://127.0.0.1:8000/v2/health/ready
        timeout 5 python3 /probe/infer.py; echo $?
    """
    try:
        told = release.kubectl("exec", "-i", "deployment/penwatch-triton", "--", "sh", stdin=script)
    finally:
        # The Python backend may crash once it has replaced the worker.
        release.kubectl("delete", "pod", release.selector("triton"))
        release.wait_for("triton", 1)
    before, says, during = told.split()
    assert (before, says) == ("0", "200")
    assert during != "0"


def test_data_outlives_an_uninstall(release, ledger, watched):
    client, secrets = release.client, secrets_of(release)
    watched("moor/live/top")
    evidence = until(lambda: [each for each in client.evidence(ledger.pen) if each.size_bytes])
    stored = client.download(evidence[0].id)
    release.uninstall()
    assert not identities(release)
    release.upgrade()
    since_s = time.time()
    assert secrets_of(release) == secrets
    assert until(lambda: client.download(evidence[0].id)) == stored
    ledger.audit()
    # So its sealed password still opens.
    until(lambda: client.camera("moor/live/top").status.last_frame_s > since_s)
