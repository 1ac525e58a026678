"""The chart as Helm renders it. tests/cluster installs it."""

import base64
import json
import re
import subprocess
import tomllib
from functools import cache
from pathlib import Path

import pytest
import yaml
from cryptography import x509

from penwatch.cli.settings_sources import load_settings
from penwatch.pipeline.surroundings import peers_of, service_token_of
from penwatch.runtime.roles import Role

pytestmark = pytest.mark.stack
ROOT = Path(__file__).resolve().parents[2]
CHART, HELM = ROOT / "helm/penwatch", ROOT / ".stack/helm/bin/helm"
EXAMPLES = ["trial", "gpu", "farm"]
# Generating keys is most of Helm's time.
NO_KEYS = "--set=tls.existingSecret=own"


def helm(*arguments):
    return subprocess.run([HELM, *arguments], capture_output=True, text=True, timeout=120)


def values_of(example):
    return f"--values={CHART}/examples/{example}.yaml"


@cache
def rendered(*options, release="penwatch"):
    done = helm("template", release, CHART, "--namespace=barn", *options)
    assert done.returncode == 0, done.stderr
    things = filter(None, yaml.load_all(done.stdout, yaml.CSafeLoader))
    return {(thing["kind"], thing["metadata"]["name"]): thing for thing in things}


def pods_of(things):
    """By component."""
    return {
        name.rpartition("-")[2]: thing["spec"]["template"]["spec"]
        for (kind, name), thing in things.items()
        if kind in ("Deployment", "StatefulSet")
    }


def variables_of(pod):
    return {each["name"]: each.get("value", "s" * 48) for each in pod["containers"][0]["env"]}


@pytest.fixture(params=EXAMPLES)
def things(request):
    return rendered(values_of(request.param), NO_KEYS)


@pytest.mark.parametrize("example", EXAMPLES)
def test_it_passes_helms_lint(example):
    done = helm("lint", "--strict", CHART, values_of(example), NO_KEYS)
    assert done.returncode == 0, done.stdout


def test_the_chart_and_the_images_have_the_version_of_the_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version
    assert f"penwatch:{version}\n" in (ROOT / "Containerfile.models").read_text()


def test_each_service_takes_its_settings_and_finds_its_peers(things):
    for name, pod in pods_of(things).items():
        if name in list(Role):
            settings = load_settings({}, None, variables_of(pod))
            service_token_of({Role(name)}, settings)
            assert settings.tls_cert
            assert not settings.plaintext
            for address in peers_of({Role(name)}, settings).values():
                if host := re.fullmatch(r"(.*)\.barn\.svc:50051", address):
                    assert things["Service", host[1]]["spec"]["clusterIP"] == "None"
                else:
                    assert address == "api.penwatch.example.com:443"


def test_every_container_has_probes_requests_and_a_read_only_root(things):
    for pod in pods_of(things).values():
        assert {"startupProbe", "readinessProbe", "livenessProbe"} <= pod["containers"][0].keys()
        assert pod["automountServiceAccountToken"] is False
        for container in [*pod["containers"], *pod.get("initContainers", ())]:
            assert container["resources"]["requests"].keys() == {"cpu", "memory"}
            assert container["securityContext"]["readOnlyRootFilesystem"]
            mounted = {mount["name"] for mount in container.get("volumeMounts", ())}
            assert mounted - {"data"} <= {volume["name"] for volume in pod["volumes"]}


def test_the_network_policies_allow_just_the_calls_that_the_settings_name(things):
    pods = pods_of(things)
    policies = {name: things["NetworkPolicy", f"penwatch-{name}"]["spec"] for name in pods}

    def peers(rules, side):
        return {
            (peer["podSelector"]["matchLabels"]["app.kubernetes.io/component"], port["port"])
            for rule in rules
            for peer in rule.get(side, ())
            for port in rule["ports"]
            if "podSelector" in peer
        }

    named = {
        (caller, callee, int(port or 5432))
        for caller, pod in pods.items()
        for callee, port in re.findall(
            r"penwatch-(\w+)\.barn\.svc:?(\d*)", " ".join(variables_of(pod).values())
        )
    }
    let_in = {
        (caller, callee, port)
        for callee, policy in policies.items()
        for caller, port in peers(policy["ingress"], "from")
        if caller in pods
    }
    assert ("sequence", "triton", 8001) in named
    assert let_in == named
    for caller, policy in policies.items():
        if policy["egress"] != [{}]:
            assert peers(policy["egress"], "to") == {(b, p) for a, b, p in named if a == caller}
    assert [n for n, p in policies.items() if any("from" not in r for r in p["ingress"])] == [
        name for name in pods if name == "gateway"
    ]


def test_each_secret_reaches_only_the_pods_that_need_it():
    pods = pods_of(rendered(values_of("trial"), NO_KEYS))
    holders = {
        key: {name for name, pod in pods.items() if f'"key": "{key}"' in json.dumps(pod)}
        for key in ("admin-token", "secret-key", "database-password")
    }
    assert holders == {
        "admin-token": {"registry"},
        "secret-key": {"registry", "welfare"},
        "database-password": {"registry", "welfare", "postgresql"},
    }


def test_a_farm_has_no_storage_and_no_way_in():
    things = rendered(values_of("farm"), NO_KEYS)
    assert pods_of(things).keys() == {"ingest", "tracking", "sequence", "triton"}
    assert {t["spec"]["clusterIP"] for (k, _), t in things.items() if k == "Service"} == {"None"}
    settings = load_settings({}, None, variables_of(pods_of(things)["ingest"]))
    assert (settings.site, settings.spool_mb, settings.database) == ("hill", 20_000, "")


def test_the_gpu_example_keeps_its_engines_and_leaves_counts_to_the_autoscalers():
    things = rendered(values_of("gpu"), NO_KEYS)
    triton = pods_of(things)["triton"]
    assert triton["containers"][0]["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert "/models/tensorrt/." in triton["initContainers"][0]["command"]
    assert "penwatch-engines" in json.dumps(triton["volumes"])
    assert "postgresql" not in pods_of(things)
    scaled = [t["spec"]["scaleTargetRef"] for (k, _), t in things.items() if k.startswith("Horiz")]
    assert len(scaled) == 4
    assert not any("replicas" in things[each["kind"], each["name"]]["spec"] for each in scaled)


def test_the_generated_certificate_names_every_service_even_of_a_long_release():
    hosts = "--set=gateway.grpc.host=192.0.2.7,gateway.dashboard.host=pen.example.com"
    things = rendered(hosts, release="long-" * 10 + "one")
    (data,) = (thing["data"] for (_, name), thing in things.items() if name.endswith("-tls"))
    certificate, ca = (
        x509.load_pem_x509_certificate(base64.b64decode(data[key])) for key in ("tls.crt", "ca.crt")
    )
    certificate.verify_directly_issued_by(ca)
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    services = {f"{name}.barn.svc" for kind, name in things if kind == "Service"}
    assert {*names.get_values_for_type(x509.DNSName)} == {*services, "localhost", "pen.example.com"}
    assert {*map(str, names.get_values_for_type(x509.IPAddress))} == {"127.0.0.1", "192.0.2.7"}
    # Kubernetes adds eleven characters to a StatefulSet's name, for a label of at most 63.
    assert max(len(name) for kind, name in things if kind == "StatefulSet") <= 52


@pytest.mark.parametrize(
    ("given", "complaint"),
    [
        ("tracking.replica=3", "replica"),
        ("settings.plaintext=true", "plaintext"),
        ("models.target=gpu", "/models/target"),
        ("evidence.s3.url=bucket", "/evidence/s3/url"),
        ("central.address=centre:443", "central.site"),
        ("models.target=cuda", "needs a GPU"),
        ("models.s3.url=s3://a,models.volume.existingClaim=b", "only one"),
        ("evidence.s3.existingSecret=keys", "no url"),
        ("gateway.grpc.ingress.enabled=true", "gateway.grpc.host"),
        ("welfare.replicas=3,welfare.autoscaling.maxReplicas=2", "welfare.replicas"),
    ],
)
def test_values_that_cannot_work_are_refused_with_their_name(given, complaint):
    done = helm("template", CHART, NO_KEYS, f"--set={given}")
    assert done.returncode
    assert complaint in done.stderr
