"""The rules as the chart renders them, run by promtool. Each story lists every alert that fires."""

import json
import re
import subprocess
from dataclasses import dataclass

import pytest

from chart.fleet import JOBS, NAMESPACE, Fleet, Site, cameras
from chart.test_chart import CHART, NO_KEYS, ROOT, helm, rendered, values_of
from stack.prometheus import MONITORING, PROMTOOL, panel_queries

pytestmark = pytest.mark.stack
HILL = "hill/pen-0/north"


def change(*parts, **values):
    """Sets values on the fleet, on one of its sites, or on a camera of that."""

    def apply(fleet):
        found = fleet.sites[parts[0]] if parts else fleet
        vars(found.cameras[parts[1]] if parts[1:] else found).update(values)

    return apply


def every_camera(site, **values):
    return lambda fleet: fleet.sites[site].set_cameras(**values)


def pods(**up):
    return lambda fleet: fleet.up.update(up)


def both(*changes):
    return lambda fleet: [each(fleet) for each in changes]


def farms(**values):
    return both(*(change(site, **values) for site in ("shed", "byre", "fold")))


@dataclass
class Story:
    """`fired` holds an alert's name and then its labels. With `over`, none is left at the end."""

    minutes: int
    changes: dict
    fired: list[str]
    over: bool = False
    scrape_s: int = 30
    evaluate_s: int = 30


STORIES = {
    "short blips, a dark camera, a paused one and a lost replica raise nothing": Story(
        18,
        {
            1: both(
                change("shed", HILL, state="offline"),
                change("byre", heard=False),
                change("", "home/pen-0/north", state="unusable"),
                change("", "home/pen-1/north", state="paused"),
                change(judging_failures_per_s=1),
                pods(registry=[1, 0]),
            ),
            2: both(change("shed", HILL, state="live"), change(judging_failures_per_s=0)),
            10: pods(registry=[1, 1]),
            5: change("byre", heard=True),
        },
        [],
    ),
    "one camera is a ticket": Story(
        6,
        {1: change("shed", HILL, state="offline"), 5: change("shed", HILL, state="live")},
        [f"CameraOffline farm=hill site=shed camera={HILL}"],
        over=True,
    ),
    "an uplink is one page, and catching up afterwards is none": Story(
        50,
        {
            2: change("shed", heard=False),
            20: change("shed", heard=True, late=0.9, spool_age_s=3000, catching_up=2),
            45: change("shed", late=0),
        },
        ["UplinkDown farm=hill site=shed"],
        over=True,
        evaluate_s=60,
    ),
    "a farm whose cameras go one after another is one page": Story(
        9,
        {1: change("shed", HILL, state="offline"), 2: every_camera("shed", state="offline")},
        ["FarmCamerasDown farm=hill site=shed"],
    ),
    "all uplinks at once are one page": Story(8, {1: farms(heard=False)}, ["ManyFarmsDown"]),
    "a gateway that is down is the page for the farms behind it": Story(
        14,
        {1: both(pods(gateway=[0, 0]), farms(heard=False))},
        ["ServiceDown job=penwatch-gateway"],
        evaluate_s=60,
    ),
    "Triton is one page, also for a farm that uses the centre's": Story(
        26,
        {
            2: both(
                pods(triton=[]),
                change(errors={"sequence": 1}),
                change("", failing="detect"),
                change("shed", failing="classify"),
                change("byre", failing="detect"),
            ),
            20: both(
                pods(triton=[1]), change(errors={}), change("", failing=""), farms(failing="")
            ),
        },
        ["TritonDown"],
        over=True,
        evaluate_s=60,
    ),
    "a Triton that is up and fails every call is the same page": Story(
        13,
        {1: both(change("", failing="detect"), change(errors={"triton": 1}))},
        ["TritonDown"],
        evaluate_s=60,
    ),
    "a Triton that works and cannot be scraped is a ticket": Story(
        20, {1: pods(triton=[0])}, ["TargetDown job=penwatch-triton"], evaluate_s=120
    ),
    "a Triton that no camera is calling is missed all the same": Story(
        4, {0: change(sites={}), 1: pods(triton=[])}, ["TritonDown"]
    ),
    "a farm's own Triton is one page": Story(
        9, {1: change("shed", failing="detect")}, ["TritonDown farm=hill site=shed"]
    ),
    "a service with no pods is one page": Story(
        9,
        {1: both(pods(tracking=[]), change("", failing="track"))},
        ["ServiceDown job=penwatch-tracking"],
    ),
    "the database is one page": Story(
        18,
        {1: change(database=0, errors={"welfare": 1}), 14: change(database=1, errors={})},
        ["DatabaseDown"],
        over=True,
        evaluate_s=60,
    ),
    "a stage that fails at every site is one page": Story(
        9,
        {1: both(change("", failing="record"), farms(failing="record"))},
        ["StageFailing stage=record"],
    ),
    "a pen whose judging keeps failing is a page": Story(
        20,
        {1: change(judging_failures_per_s=1 / 300)},
        ["TaskFailing task=judge_due"],
        evaluate_s=60,
    ),
    "histories that stand still for no known cause are one page": Story(
        18, {1: every_camera("shed", stale=True)}, ["HistoryStale"], evaluate_s=60
    ),
    "a slow fleet is a page, with a ticket for the site": Story(
        24,
        {1: change("shed", late=0.5)},
        ["LatencyBudgetBurning", "SiteSlow farm=hill site=shed"],
        evaluate_s=120,
    ),
    "an overloaded fleet is a page, with a ticket for the site and none for its cameras": Story(
        24,
        {1: every_camera("shed", fps=1, dropped=4)},
        ["Overloaded", "FramesDropped site=shed"],
        evaluate_s=120,
    ),
    "small faults are a ticket each": Story(
        24,
        {
            0: lambda fleet: fleet.sites.update(
                new=Site(cameras("glen", 2), heard=False, installed=False)
            ),
            1: both(
                pods(tracking=[1, 0]),
                change(certificate_days=13, webhook_age_s=700, queue_s=0.2),
                change(errors={"gateway": 0.1, "welfare": 0.1, "registry": 0.03, "triton": 0.1}),
                change("shed", HILL, fps=2),
                change("", "home/pen-0/north", stale=True),
                change("byre", skew_s=-45, token_days=3, set_aside_s=300),
                change("fold", spool_age_s=1000, catching_up=-1, spool_fill=0.9, lost_s=5),
            ),
        },
        [
            "CamerasUnclaimed farm=glen site=new",
            "TargetDown job=penwatch-tracking",
            "CertificateExpiring",
            "WebhookBacklog farm=hill",
            "TritonQueueing",
            "TritonErrors",
            "RequestErrors job=penwatch-gateway",
            "RequestErrors job=penwatch-welfare",
            f"CameraSlow farm=hill site=shed camera={HILL}",
            "CameraStale farm=home camera=home/pen-0/north",
            "ClockSkew farm=dale site=byre",
            "FarmCredentialExpiring farm=dale site=byre",
            "SecondsSetAside farm=dale site=byre",
            "SpoolBacklog farm=moor site=fold",
            "SpoolFilling farm=moor site=fold",
            "SecondsLost farm=moor site=fold",
        ],
        evaluate_s=120,
    ),
    "a change since yesterday is drift, and the nightly one is not": Story(
        30 * 60,
        {
            0: change(sites={"shed": Site(cameras("hill", 3))}, up={"registry": [1]}),
            60: every_camera("shed", confidence=0.7, animals=7),
            6 * 60: every_camera("shed", confidence=0.9, animals=10),
            25 * 60: both(
                every_camera("shed", confidence=0.7, animals=7),
                change("shed", HILL, confidence=0.4),
                change("shed", "hill/pen-1/north", animals=3),
            ),
        },
        [
            f"ConfidenceDrift farm=hill site=shed camera={HILL}",
            "HeadCountDrift farm=hill site=shed camera=hill/pen-1/north",
        ],
        scrape_s=150,
        evaluate_s=3600,
    ),
    "nothing to scrape is a ticket": Story(16, {0: change(up={})}, ["NotScraped"], evaluate_s=240),
}


def groups_of(*options):
    return rendered(NO_KEYS, *MONITORING, *options)["PrometheusRule", "penwatch-rules"]["spec"]


def alerts_of(*options):
    rules = (rule for group in groups_of(*options)["groups"] for rule in group["rules"])
    return {rule["alert"]: rule for rule in rules if "alert" in rule}


def promtool(*arguments):
    done = subprocess.run([PROMTOOL, *arguments], capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr


def expect(folder, series, minutes, samples_by_query, scrape_s=30, evaluate_s=30):
    (folder / "rules.json").write_text(json.dumps(groups_of()))
    checks = [
        {
            "expr": query,
            "eval_time": f"{minutes}m",
            "exp_samples": [{"labels": key, "value": value} for key, value in samples.items()],
        }
        for query, samples in samples_by_query.items()
    ]
    case = {
        "rule_files": ["rules.json"],
        "evaluation_interval": f"{evaluate_s}s",
        "group_eval_order": [group["name"] for group in groups_of()["groups"]],
        "tests": [{"interval": f"{scrape_s}s", "input_series": series, "promql_expr_test": checks}],
    }
    (folder / "test.json").write_text(json.dumps(case))
    promtool("test", "rules", folder / "test.json")


@pytest.mark.parametrize("story", STORIES.values(), ids=STORIES)
def test_story(tmp_path, story):
    def labels(alert):
        return "{" + ",".join(re.sub("=(.*)", r'="\1"', p) for p in alert.split()) + "}"

    firing = 'ALERTS{alertstate="firing"}'
    by = "alertname, farm, site, camera, job, stage, task"
    queries = {
        f"count by ({by}) (max_over_time({firing}[{story.minutes}m]))": {
            labels(f"alertname=Penwatch{alert}"): 1 for alert in story.fired
        }
    } | ({firing: {}} if story.over else {})
    series = Fleet().series(story.minutes, story.changes, story.scrape_s)
    expect(tmp_path, series, story.minutes, queries, story.scrape_s, story.evaluate_s)


def test_two_registries_and_another_release_count_nothing_twice(tmp_path):
    series = Fleet().series(10, {0: change("shed", late=0.25)}, 30)
    series += [each | {"series": each["series"].replace(NAMESPACE, "other")} for each in series]
    # One registry is a scrape behind the other.
    lagging = f'namespace="{NAMESPACE}",farm="hill",site="shed",camera="{HILL}",state="connecting"'
    series += [{"series": f"penwatch_camera_state{{{lagging}}}", "values": "1+0x20"}]
    totals = {
        "site:penwatch_cameras:count": 16,
        "camera:penwatch_frames_analysed:rate1m": 80,
        "site:penwatch_frames_recorded:rate5m": 80,
        "site:penwatch_frames_late:rate5m": 10,
        "camera:penwatch_head_count_seen:ratio5m": 16,
    }
    queries = {f"round(sum({name}))": {"{}": total} for name, total in totals.items()}
    expect(tmp_path, series, 10, queries, evaluate_s=300)


def test_every_alert_has_a_story_and_an_entry_in_the_runbook():
    alerts, runbook = alerts_of(), (ROOT / "docs/runbook.md").read_text()
    told = {f"Penwatch{alert.split()[0]}" for story in STORIES.values() for alert in story.fired}
    assert set(alerts) == told == set(re.findall(r"^### (\w+)$", runbook, re.MULTILINE))
    for name, rule in alerts.items():
        assert rule["annotations"]["runbook_url"] == f"docs/runbook.md#{name.lower()}"


def test_the_files_and_every_panel_are_valid_promql(tmp_path):
    rules = [
        {"record": f"panel:number_{number}", "expr": query}
        for number, query in enumerate(panel_queries(NAMESPACE, "hill").values())
    ]
    (tmp_path / "panels.json").write_text(json.dumps({"groups": [{"name": "all", "rules": rules}]}))
    promtool("check", "rules", "--lint-fatal", tmp_path / "panels.json", *CHART.glob("rules/*"))
    recorded = {rule.get("record") for group in groups_of()["groups"] for rule in group["rules"]}
    assert set(re.findall(r"\w+:penwatch_[\w:]+", json.dumps([rules, groups_of()]))) <= recorded


def test_alerts_can_be_labelled_linked_and_left_out():
    given = "--set=monitoring.rules."
    alerts = alerts_of(
        f"{given}alertLabels.team=pens",
        f"{given}runbookUrl=https://wiki.example/runbook",
        f"{given}disabled={{PenwatchCameraSlow}}",
    )
    assert alerts_of().keys() - alerts.keys() == {"PenwatchCameraSlow"}
    rule = alerts["PenwatchTritonDown"]
    assert rule["labels"] == {"severity": "critical", "team": "pens"}
    assert rule["annotations"]["runbook_url"] == "https://wiki.example/runbook#penwatchtritondown"
    refused = helm("template", CHART, NO_KEYS, *MONITORING, f"{given}disabled={{Misspelt}}")
    assert "no such alert: Misspelt" in refused.stderr


@pytest.mark.parametrize(("example", "jobs"), [("trial", JOBS), ("farm", (*JOBS[:3], "triton"))])
def test_each_service_with_metrics_has_one_monitor(example, jobs):
    things = rendered(values_of(example), NO_KEYS, *MONITORING)
    scraped = [
        (monitor["spec"]["endpoints"][0]["relabelings"][0]["replacement"], name)
        for monitor in things.values()
        if monitor["kind"] == "ServiceMonitor"
        for (kind, name), service in things.items()
        if kind == "Service"
        and monitor["spec"]["selector"]["matchLabels"].items()
        <= service["metadata"]["labels"].items()
        and "metrics" in [port["name"] for port in service["spec"]["ports"]]
    ]
    assert sorted(scraped) == sorted((f"penwatch-{job}",) * 2 for job in jobs)


def test_grafana_is_given_the_three_dashboards():
    given = rendered(NO_KEYS, *MONITORING)["ConfigMap", "penwatch-grafana"]
    assert given["metadata"]["labels"]["grafana_dashboard"] == "1"
    uids = {json.loads(text)["uid"] for text in given["data"].values()}
    assert uids == {"penwatch-fleet", "penwatch-farm", "penwatch-inference"}
