"""Listing alerts, and people's answers to them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from penwatch.caller import Caller
from penwatch.errors import PenwatchError
from penwatch.names import pen_of
from penwatch.storage.scopes import visible
from penwatch.storage.store import Store, Tables
from penwatch.v1 import alerts_pb2 as api
from penwatch.v1.common_pb2 import ALERT_KIND_CAMERA_MOVED
from penwatch.welfare.alerts.incidents import Incidents
from penwatch.welfare.links import Links
from penwatch.welfare.queries import span_of


class AlertService:
    def __init__(self, store: Store, links: Links, clock: Callable[[], float] = time.time) -> None:
        self._store, self._links, self._clock = store, links, clock

    def list_alerts(self, request: api.ListAlertsRequest, caller: Caller) -> api.ListAlertsResponse:
        with self._store.reading() as db:
            rows, token = db.alerts.page(
                request,
                "-start_s -id",
                start_s=span_of(request),
                state=list(request.states) or None,
                label=slice(api.LABEL_RIGHT, None) if request.labelled_only else None,
                **visible(db, request.parent_id, caller),
            )
            response = api.ListAlertsResponse(
                alerts=map(db.alerts.parsed, rows), next_page_token=token
            )
            self._links.fill_alerts(db, response.alerts, caller.token.id)
        return response

    def get_alert(self, request: api.GetAlertRequest, caller: Caller) -> api.GetAlertResponse:
        with self._store.reading() as db:
            response = api.GetAlertResponse(alert=db.alerts.get(request.alert_id))
            self._links.fill_alerts(db, [response.alert], caller.token.id)
        return response

    def acknowledge_alert(
        self, request: api.AcknowledgeAlertRequest, caller: Caller
    ) -> api.AcknowledgeAlertResponse:
        with self._answering(request.alert_id, caller) as (_, incidents, alert):
            incidents.acknowledge(alert, caller.token.name)
        return api.AcknowledgeAlertResponse(alert=alert)

    def resolve_alert(
        self, request: api.ResolveAlertRequest, caller: Caller
    ) -> api.ResolveAlertResponse:
        with self._answering(request.alert_id, caller) as (db, incidents, alert):
            if alert.kind == ALERT_KIND_CAMERA_MOVED and not alert.resolved_s:
                db.pictures.update({"view": b"", "strikes": 0}, id=alert.camera_id)
            incidents.resolve(alert, caller.token.name)
        return api.ResolveAlertResponse(alert=alert)

    def label_alert(self, request: api.LabelAlertRequest, caller: Caller) -> api.LabelAlertResponse:
        if request.label not in api.Label.values():
            raise PenwatchError("an alert is right or wrong, or has no label")
        with self._answering(request.alert_id, caller) as (db, _, alert):
            alert.label = request.label
            db.alerts.store(alert)
            db.evidence.update({"kept": bool(alert.label)}, id=[alert.snapshot.id, alert.clip.id])
        return api.LabelAlertResponse(alert=alert)

    @contextmanager
    def _answering(
        self, alert_id: str, caller: Caller
    ) -> Iterator[tuple[Tables, Incidents, api.Alert]]:
        with self._store.writing() as db:
            pen = db.pens.get(db.lock_pen(pen_of(alert_id)).pen_id)
            alert = db.alerts.get(alert_id)
            yield db, Incidents(db, pen, self._clock()), alert
            self._links.fill_alerts(db, [alert], caller.token.id)
