"""The inbox, and answering an alert."""

from typing import Any, Literal

from fastapi import APIRouter, Response

from penwatch.errors import PenwatchError
from penwatch.gateway.rest.routes import ALERT
from penwatch.gateway.web.visit import Form, SignedIn
from penwatch.gateway.web.words import href
from penwatch.v1 import alerts_pb2 as api

PAGE = 20
SHOWN = {
    "open": [api.ALERT_STATE_OPEN],
    "acknowledged": [api.ALERT_STATE_ACKNOWLEDGED],
    "resolved": [api.ALERT_STATE_RESOLVED],
    "all": [],
}
ANSWERS: dict[str, Any] = {
    "acknowledge": api.AcknowledgeAlertRequest(),
    "resolve": api.ResolveAlertRequest(),
    "right": api.LabelAlertRequest(label=api.LABEL_RIGHT),
    "wrong": api.LabelAlertRequest(label=api.LABEL_WRONG),
    "unlabel": api.LabelAlertRequest(),
}
router = APIRouter()


@router.get("/alerts")
def inbox(
    visit: SignedIn,
    show: Literal["open", "acknowledged", "resolved", "all"] = "open",
    of: str = "",
    page: str = "",
) -> Response:
    asked = api.ListAlertsRequest(parent_id=of, states=SHOWN[show], page_size=PAGE, page_token=page)
    return visit.page("inbox.html", found=visit.call(asked), show=show, tabs=SHOWN, of=of)


@router.get(ALERT)
def alert_page(visit: SignedIn) -> Response:
    return visit.page("alert.html", alert=visit.call(api.GetAlertRequest(alert_id=visit.id)).alert)


@router.post(ALERT)
def answer(visit: SignedIn, form: Form) -> Response:
    if (blank := ANSWERS.get(form["answer"])) is None:
        raise PenwatchError(f"an answer is one of {', '.join(ANSWERS)}")
    asked = type(blank)(alert_id=visit.id)
    asked.MergeFrom(blank)
    visit.call(asked)
    return visit.go_to(href(visit.id, "alerts"))
