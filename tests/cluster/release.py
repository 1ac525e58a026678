"""An installed chart, and an RTSP camera beside it."""

from pathlib import Path

from cluster.kube import PATIENCE_S, Namespace, image, is_ready, pod, run, until

CHART = Path(__file__).resolve().parents[2] / "helm/penwatch"
SERVICES = ("ingest", "tracking", "sequence", "welfare", "registry", "gateway")
COMPONENTS = (*SERVICES, "triton", "postgresql")
WAIT = ("--wait", f"--timeout={PATIENCE_S}s")


class Release(Namespace):
    """`name` must hold "penwatch", and is then the prefix of all that the chart makes."""

    def __init__(self, namespace, name, storage_class, *arguments):
        super().__init__(namespace)
        self.name, self.storage_class, self._arguments = name, storage_class, arguments

    def helm(self, command, *arguments, stdin=None):
        where = "--namespace", self.namespace
        return run("helm", command, *where, self.name, *arguments, stdin=stdin)

    def upgrade(self, *arguments):
        """Or installs. Only the images differ from the defaults, and what two cores can promise."""
        values = {name: {"resources": {"requests": {"cpu": "20m"}}} for name in COMPONENTS}
        values["triton"]["image"] = image("penwatch-test-triton")
        values["postgresql"]["image"] = image("penwatch-test-postgres")
        values |= {
            "image": image("penwatch"),
            "models": {"image": image("penwatch-models")},
            "storageClass": self.storage_class,
        }
        given = *self._arguments, "--values=-", *arguments
        return self.helm("upgrade", CHART, "--install", *WAIT, *given, stdin=values)

    def test(self):
        return self.helm("test", "--logs", WAIT[1])

    def uninstall(self):
        self.helm("uninstall", "--cascade=foreground", *WAIT)

    def selector(self, component):
        own = f"app.kubernetes.io/instance={self.name}"
        return f"--selector={own},app.kubernetes.io/component={component}"

    def pods(self, component, *, ready=True):
        found = self.get("pods", self.selector(component))["items"]
        return [each for each in found if is_ready(each) or not ready]

    def wait_for(self, component, count):
        def settled():
            found = self.pods(component, ready=False)
            return len(found) == count and all(map(is_ready, found))

        until(settled)

    def scale(self, component, count):
        kind = "statefulset" if component in ("ingest", "postgresql") else "deployment"
        self.kubectl("scale", f"{kind}/{self.name}-{component}", f"--replicas={count}")
        self.wait_for(component, count)

    def restarts(self):
        own = self.get("pods", f"--selector=app.kubernetes.io/instance={self.name}")["items"]
        return {
            each["metadata"]["name"]: count
            for each in own
            if (
                count := sum(c["restartCount"] for c in each["status"].get("containerStatuses", ()))
            )
        }

    def diagnosis(self):
        events = self.kubectl("events", "--types=Warning").splitlines()[-30:]
        return "\n".join([self.kubectl("get", "pods,pvc"), *events])


class RtspCamera:
    """It shows six sheep at a meal, with a fight every 40 s."""

    def __init__(self, space):
        self._space = space
        self.url = f"rtsp://viewer:of-the-tests@camera.{space.namespace}.svc:8554/pen"
        spec = {"selector": {"name": "camera"}, "ports": [{"port": 8554}]}
        space.apply("v1", "Service", {"name": "camera"}, spec=spec)

    def start(self):
        self._space.kubectl("apply", "--filename=-", stdin=pod("camera", "penwatch-test-camera"))
        self._space.kubectl("wait", "--for=condition=Ready", "pod/camera", WAIT[1])

    def stop(self):
        self._space.kubectl("delete", "pod", "camera")
