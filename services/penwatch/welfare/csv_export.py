"""Periods, episodes and alerts as CSV, a page at a time."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from penwatch.activity import STATES
from penwatch.days import Days
from penwatch.names import word_of
from penwatch.sheets import csv_text
from penwatch.v1.alerts_pb2 import Alert
from penwatch.v1.history_pb2 import PenEpisode, Period

Row = dict[str, object]


def _period(period: Period, _: Days) -> Row:
    return {
        "start": period.local_start,
        "score": period.score if period.HasField("score") else "",
        "no_score_reason": period.no_score_reason,
        **{
            name: round(getattr(period, name), 1)
            for name in ("observed_s", "unknown_s", "head_count")
        },
        **{name: round(getattr(period, name), 4) for name in ("coverage", "lying_together")},
        **{f"animal_{state}_s": round(getattr(period.budget, f"{state}_s"), 1) for state in STATES},
        "fights": period.fights,
        "settling": period.settling,
    }


def _episode(told: PenEpisode, days: Days) -> Row:
    episode = told.episode
    return {
        "start": days.iso(episode.start_s),
        "duration_s": episode.end_s - episode.start_s,
        **{
            name: getattr(episode, name)
            for name in ("track_a", "track_b", "initiator", "seen_in_picture")
        },
        "confidence": round(episode.confidence, 3),
        "run_id": told.run_id,
        "id": told.id,
    }


def _alert(alert: Alert, days: Days) -> Row:
    times = {
        name: getattr(alert, f"{name}_s")
        for name in ("start", "opened", "acknowledged", "resolved")
    }
    return {
        **{name: days.iso(time_s) if time_s else "" for name, time_s in times.items()},
        **{name: word_of(alert, name) for name in ("kind", "state", "label")},
        **{
            name: getattr(alert, name)
            for name in (
                "summary",
                "acknowledged_by",
                "resolved_by",
                "on_trial",
                "snoozed",
                "late",
                "id",
            )
        },
    }


def _exporter(
    field: str, blank: Any, row_of: Callable[[Any, Days], Row]
) -> Callable[..., Iterator[str]]:
    def pieces(
        list_page: Callable[[Any], Any], request: Any, names: Mapping[str, str], days: Days
    ) -> Iterator[str]:
        # The mark tells a spreadsheet that the file is UTF-8.
        yield "\ufeff" + csv_text([["pen_id", "pen_name", *row_of(blank, days)]])
        while True:
            page = list_page(request)
            yield csv_text(
                [each.pen_id, names.get(each.pen_id, ""), *row_of(each, days).values()]
                for each in getattr(page, field)
            )
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    return pieces


periods = _exporter("periods", Period(), _period)
episodes = _exporter("episodes", PenEpisode(), _episode)
alerts = _exporter("alerts", Alert(), _alert)
