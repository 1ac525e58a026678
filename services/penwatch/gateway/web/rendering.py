"""The templates, and what they may use."""

import base64
from functools import cache
from typing import Any

import numpy as np
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from penwatch.activity import STATES, main_states
from penwatch.gateway.web import words
from penwatch.gateway.web.assets import static
from penwatch.names import farm_of, word_of
from penwatch.report.page import templates
from penwatch.v1.common_pb2 import Frame


def _tracks(frame: Frame) -> list[tuple[list[float], int, str]]:
    boxes = np.reshape(frame.boxes, (-1, 4)).tolist()
    states = [STATES[state] for state in main_states(np.reshape(frame.activities, (-1, 3)))]
    # From the top down, so that no box is drawn across the label above another.
    return sorted(zip(boxes, frame.track_ids, states, strict=False), key=lambda each: each[0][1])


def _shares(budget: Any) -> dict[str, float]:
    spent_s = {state: getattr(budget, f"{state}_s") for state in STATES}
    return {state: s / sum(spent_s.values()) for state, s in spent_s.items() if s}


@cache
def environment() -> Environment:
    pages = templates("penwatch.gateway.web")
    pages.auto_reload = False
    pages.globals |= {"static": static, "words": words}
    pages.filters |= {
        "word": word_of,
        "farm_id": farm_of,
        "href": words.href,
        "name": words.name_of,
        "sentence": words.sentence,
        "counted": words.counted,
        "lasting": words.lasting,
        "ago": words.ago,
        "when": words.when,
        "tracks": _tracks,
        "shares": _shares,
        "inline": lambda jpeg: "data:image/jpeg;base64," + base64.b64encode(jpeg).decode(),
    }
    return pages


def rendered(template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    return HTMLResponse(environment().get_template(template).render(values), status)
