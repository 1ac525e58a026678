"""The chart's examples and options against the API server, which knows every field."""

import base64
import json

import pytest
import yaml
from cryptography import x509

from cluster.kube import run
from cluster.release import CHART

pytestmark = pytest.mark.cluster
OPTIONS = [
    "gateway.grpc.ingress.enabled=true,gateway.grpc.ingress.className=edge",
    "gateway.dashboard.ingress.enabled=true,triton.runtimeClassName=nvidia",
    "models.s3.url=s3://models/tensorrt,models.s3.existingSecret=keys",
    "models.s3.serviceAccountName=reader,evidence.s3.serviceAccountName=writer",
    "tls.existingSecret=own,secrets.existingSecret=own,imagePullSecrets={pull}",
    "triton.autoscaling.maxReplicas=4,priorityClassName=high,podAnnotations.team=sheep",
]


def validate(release, manifests):
    """A breach of the `restricted` level is a warning, for a workload."""
    strictly = "--dry-run=server", "--validate=strict", "--warnings-as-errors"
    return release.kubectl("create", *strictly, "--filename=-", stdin=manifests)


def rendered(release, example, *options):
    where, values = f"--namespace={release.namespace}", f"--values={CHART}/examples/{example}.yaml"
    return run("helm", "template", "x", CHART, where, values, *options)


@pytest.mark.parametrize("example", ["trial", "gpu", "farm"])
def test_the_api_server_takes_the_example(release, example):
    assert "deployment.apps/x-penwatch-triton" in validate(release, rendered(release, example))


def test_the_api_server_takes_the_other_options(release):
    manifests = rendered(release, "gpu", "--no-hooks", *(f"--set={each}" for each in OPTIONS))
    assert validate(release, manifests).count("ingress.networking.k8s.io/") == 2


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [("tolerations:", "toleratoins:", "unknown field"), ("[ALL]", "[CHOWN]", "restricted")],
)
def test_the_api_server_refuses_a_mistake(release, right, wrong, complaint):
    with pytest.raises(AssertionError, match=complaint):
        validate(release, rendered(release, "gpu", "--no-hooks").replace(right, wrong))


def test_a_new_host_gets_a_new_certificate_from_the_same_authority(release):
    told = release.upgrade("--dry-run=server", "--output=json", "--set=gateway.grpc.host=api.test")
    things = filter(None, yaml.safe_load_all(json.loads(told)["manifest"]))
    (data,) = (thing["data"] for thing in things if thing["metadata"]["name"] == "penwatch-tls")
    certificate = x509.load_pem_x509_certificate(base64.b64decode(data["tls.crt"]))
    certificate.verify_directly_issued_by(x509.load_pem_x509_certificate(release.ca.read_bytes()))
    names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    assert x509.DNSName("api.test") in names
