"""A real Prometheus and a real Alertmanager on loopback, and the dashboards' queries."""

import json
import math
from contextlib import suppress
from pathlib import Path
from string import Template

import httpx

from serving import eventually
from stack.servers import Server

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / ".stack/prometheus/usr/bin"
PROMTOOL = BIN / "promtool"
MONITORING = [
    f"--set=monitoring.{part}.enabled=true" for part in ("serviceMonitors", "rules", "dashboards")
]


def panel_queries(namespace, farm):
    """By dashboard, panel and letter, with the variables filled in as Grafana would."""
    values = {"namespace": namespace, "farm": farm, "__rate_interval": "1m", "__range": "6h"}
    return {
        (path.stem, panel["title"], panel["id"], target["refId"]): (
            Template(target["expr"]).substitute(values)
        )
        for path in sorted((ROOT / "helm/penwatch/dashboards").glob("*.json"))
        for panel in json.loads(path.read_text())["panels"]
        for target in panel.get("targets", ())
    }


class _Web(Server):
    def serve(self, config, *command):
        (self.folder / "config.json").write_text(json.dumps(config))
        self.address = f"127.0.0.1:{self.port}"
        self.spawn(*command, "--config.file=config.json", f"--web.listen-address={self.address}")
        eventually(self._is_ready)

    def get(self, path, **parameters):
        url = f"http://{self.address}{path}"
        return httpx.get(url, params=parameters, timeout=30).raise_for_status()

    def _is_ready(self):
        with suppress(httpx.HTTPError):
            return self.answers() and self.get("/-/ready")


class Alertmanager(_Web):
    def start(self):
        config = {"route": {"receiver": "nobody"}, "receivers": [{"name": "nobody"}]}
        self.serve(
            config, "prometheus-alertmanager", "--storage.path=.", "--cluster.listen-address="
        )

    def alerts(self):
        return self.get("/api/v2/alerts").json()


class Prometheus(_Web):
    def __init__(self, folder, scrape_configs, rules, alertmanager):
        super().__init__(folder)
        (folder / "rules.json").write_text(json.dumps(rules))
        self._config = {
            "scrape_configs": scrape_configs,
            "rule_files": ["rules.json"],
            "alerting": {
                "alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]
            },
        }

    def start(self):
        self.serve(self._config, BIN / "prometheus", "--storage.tsdb.path=data")

    def query(self, query):
        """Each series' labels and value. One that is not a number is no data."""
        found = self.get("/api/v1/query", query=query).json()["data"]["result"]
        pairs = ((each["metric"], float(each["value"][1])) for each in found)
        return [(labels, value) for labels, value in pairs if math.isfinite(value)]

    def broken_rules(self):
        groups = self.get("/api/v1/rules").json()["data"]["groups"]
        return [rule for group in groups for rule in group["rules"] if rule.get("lastError")]
