"""The cluster that KUBECONFIG names, through kubectl: a namespace for the tests, and volumes."""

import base64
import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager

from serving import eventually, free_port

# Everything may be slow on a small cluster.
PATIENCE_S, POLL_S = 600, 1
VOLUMES, VOLUMES_HOME = 8, "/var/lib/penwatch-tests"


def image(name):
    """Where `make images test-images` puts it."""
    return {
        "repository": f"{os.environ.get('REGISTRY', 'localhost')}/{name}",
        "tag": os.environ.get("TAG", "0.4.0"),
    }


def until(check, within_s=PATIENCE_S):
    """It asks seldom, to leave the cores to the cluster."""
    return eventually(lambda: check() or time.sleep(POLL_S), within_s)


def run(*command, stdin=None):
    done = subprocess.run(
        list(map(str, command)),
        input=stdin if isinstance(stdin, str | None) else json.dumps(stdin),
        capture_output=True,
        text=True,
        timeout=PATIENCE_S + 30,
    )
    assert done.returncode == 0, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def pod(name, image_name, volumes=(), **container):
    """One that the `restricted` level admits."""
    rights = {
        "runAsNonRoot": True,
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    usual = {
        "name": name,
        "image": "{repository}:{tag}".format(**image(image_name)),
        "securityContext": rights,
    }
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {"name": name, "labels": {"name": name}},
        "spec": {
            "restartPolicy": "Never",
            "securityContext": {"fsGroup": 10001},
            "containers": [usual | container],
            "volumes": volumes,
        },
    }


def is_ready(pod):
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", ())}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


class Namespace:
    def __init__(self, name):
        self.namespace = name

    def create(self, level):
        labels = {f"pod-security.kubernetes.io/{mode}": level for mode in ("enforce", "warn")}
        self.apply("v1", "Namespace", {"name": self.namespace, "labels": labels})
        self.kubectl("wait", "--for=create", "serviceaccount/default")
        return self

    def kubectl(self, *arguments, stdin=None):
        return run("kubectl", "--namespace", self.namespace, *arguments, stdin=stdin)

    def get(self, *arguments):
        return json.loads(self.kubectl("get", "--output=json", *arguments))

    def apply(self, version, kind, metadata, **fields):
        thing = {"apiVersion": version, "kind": kind, "metadata": metadata, **fields}
        self.kubectl("apply", "--filename=-", stdin=thing)

    def secret(self, name):
        return {key: base64.b64decode(v) for key, v in self.get("secret", name)["data"].items()}

    def put_secret(self, name, data):
        self.apply("v1", "Secret", {"name": name}, stringData=data)

    def complete(self, job):
        """Runs a pod to its end, and gives the node that it had."""
        name = job["metadata"]["name"]
        self.kubectl("create", "--filename=-", stdin=job)

        def ended():
            found = self.get("pod", name)
            return found["status"]["phase"] in ("Succeeded", "Failed") and found

        found = until(ended)
        assert found["status"]["phase"] == "Succeeded", self.kubectl("logs", name)
        self.kubectl("delete", "pod", name)
        return found["spec"]["nodeName"]

    @contextmanager
    def forwarded(self, target, port):
        """An address on loopback. kubectl stays with one pod, so it is started again as they go."""
        near, started, stop, running = free_port(), threading.Event(), threading.Event(), []
        command = ["kubectl", "-n", self.namespace, "port-forward", target, f"{near}:{port}"]

        def keep():
            while not stop.is_set():
                with subprocess.Popen(
                    command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
                ) as process:
                    running[:] = [process]
                    for _ in process.stdout:
                        started.set()
                stop.wait(1)

        (thread := threading.Thread(target=keep, daemon=True)).start()
        try:
            assert started.wait(PATIENCE_S), f"cannot forward to {target}"
            yield f"127.0.0.1:{near}"
        finally:
            stop.set()
            while thread.is_alive():
                running[0].terminate()
                thread.join(0.2)


class Volumes:
    """For a cluster with no default StorageClass: folders on one node, as local volumes."""

    def __init__(self, name):
        self.name, self._folder = name, f"{VOLUMES_HOME}/{name}"
        self._space = Namespace(f"{name}-volumes").create("privileged")
        folders = [f"{self._folder}/{number}" for number in range(VOLUMES)]
        self._node = self._on_node(["mkdir", "-p", *folders])
        here = {"key": "kubernetes.io/hostname", "operator": "In", "values": [self._node]}
        for number, folder in enumerate(folders):
            spec = {
                "storageClassName": name,
                "capacity": {"storage": "100Gi"},
                "accessModes": ["ReadWriteOnce"],
                "local": {"path": folder},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
            }
            metadata = {"name": f"{name}-{number}", "labels": {"tests": name}}
            self._space.apply("v1", "PersistentVolume", metadata, spec=spec)

    def remove(self):
        self._space.kubectl("delete", "persistentvolume", f"--selector=tests={self.name}")
        self._on_node(["rm", "-r", self._folder], nodeName=self._node)
        self._space.kubectl("delete", "namespace", self._space.namespace, "--wait=false")

    def _on_node(self, command, **spec):
        job = pod(
            "folders",
            "penwatch",
            [{"name": "node", "hostPath": {"path": VOLUMES_HOME, "type": "DirectoryOrCreate"}}],
            command=command,
            securityContext={"runAsUser": 0},
            volumeMounts=[{"name": "node", "mountPath": VOLUMES_HOME}],
        )
        job["spec"] |= spec
        return self._space.complete(job)
