"""A pen's charts. pygal draws them as SVG, so the browser loads no script for them."""

from collections.abc import Callable, Sequence
from typing import Any
from xml.etree.ElementTree import tostring

import pygal
from markupsafe import Markup
from pygal.style import Style

from penwatch.days import Days
from penwatch.v1.history_pb2 import Period

LAYERS = ("lying", "standing", "eating")
LOOK = {
    "width": 440,
    "height": 190,
    "margin": 6,
    "margin_right": 16,
    "range": (0, 100),
    "show_legend": False,
    "show_minor_x_labels": False,
    "truncate_label": -1,
    "js": [],
    "css": [],
    "style": Style(label_font_size=13, major_label_font_size=13),
}


def hour_shares(hour: Period) -> dict[str, float]:
    """Of all the animals' time. What was not seen, or not understood, is unknown."""
    spent_s = {state: getattr(hour.budget, f"{state}_s") for state in LAYERS}
    seen_s = sum(spent_s.values()) + hour.budget.unknown_s
    shares = {state: hour.coverage * s / (seen_s or 1) for state, s in spent_s.items()}
    return shares | {"unknown": max(1 - sum(shares.values()), 0)}


def lying_together(period: Period) -> float | None:
    return period.lying_together if period.observed_s and not period.budget.unknown_s else None


def budget_chart(hours: Sequence[Period], days: Days) -> Markup:
    chart, shares = pygal.StackedBar(**LOOK), [hour_shares(hour) for hour in hours]
    for state in (*LAYERS, "unknown"):
        chart.add(state, [100 * each[state] for each in shares])
    return _by_hour(chart, hours, days)


def together_chart(hours: Sequence[Period], days: Days) -> Markup:
    chart = pygal.StackedBar(**LOOK)
    known = [
        0 if lying_together(h) is None else 100 * h.observed_s / (h.observed_s + h.unknown_s)
        for h in hours
    ]
    pairs = list(zip(known, hours, strict=True))
    chart.add("lying", [part * hour.lying_together for part, hour in pairs])
    chart.add("apart", [part * (1 - hour.lying_together) for part, hour in pairs])
    chart.add("unknown", [100 - part for part in known])
    return _by_hour(chart, hours, days)


def score_chart(periods: Sequence[Period], days: Days) -> Markup:
    """A day with no score is a gap in the line."""
    chart = pygal.Line(allow_interruptions=True, dots_size=4, **LOOK)
    chart.add("score", [day.score if day.HasField("score") else None for day in periods])
    dates = [days.local(day.start_s) for day in periods]
    chart.x_labels = [f"{date.day} {date:%b}" for date in dates]
    chart.x_labels_major = chart.x_labels[::-4]
    return _drawn(chart, str)


def _by_hour(chart: Any, hours: Sequence[Period], days: Days) -> Markup:
    chart.x_labels = [days.hour_and_minute(hour.start_s) for hour in hours]
    chart.x_labels_major = [label for label in chart.x_labels if int(label[:2]) % 6 == 0]
    return _drawn(chart, "{}%".format)


def _drawn(chart: Any, say: Callable[[int], str]) -> Markup:
    """Without its own styles and script, which the content security policy would refuse."""
    chart.y_labels = [{"value": value, "label": say(value)} for value in (0, 50, 100)]
    root = chart.render_tree()
    for parent in list(root.iter()):
        parent[:] = [
            child
            for child in parent
            if child.tag in ("g", "rect", "path", "circle", "text")
            and "tooltip-overlay" not in child.get("class", "")
            and child.get("class") != "background"
        ]
    for number, (_, options) in enumerate(chart.raw_series):
        for group in root.iterfind(f".//g[@class='series serie-{number} color-{number}']"):
            group.set("data-state", options["title"])
    root.attrib = {"viewBox": root.get("viewBox"), "class": "chart", "aria-hidden": "true"}
    return Markup(tostring(root, encoding="unicode"))
