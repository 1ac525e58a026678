"""A registered pen's day, in the form that the report of `analyze` is made from."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from typing import Any

from penwatch.activity import STATES
from penwatch.days import Days
from penwatch.pipeline.spool import shifted
from penwatch.report.page import findings
from penwatch.report.tables import ANIMAL_COLUMNS, summarize
from penwatch.sheets import csv_text
from penwatch.v1.common_pb2 import Model, Pen, Picture, Run
from penwatch.v1.ingest_pb2 import Analysis
from penwatch.v1.welfare_pb2 import Report

PARTS = ("feeding", "resting", "aggression", "flagged animals")
PEN_COLUMNS = (
    *("score", "no_score_reason", *(f"{part.replace(' ', '_')}_score" for part in PARTS)),
    *("head_count", "coverage", "observed_s", "unknown_s"),
    *(f"{state}_share" for state in STATES),
    *("lying_together", "fights", "flagged_animals", "advice"),
)


class PenDay:
    """`report` starts at midnight, and its times are moved to count from then."""

    def __init__(self, pen: Pen, report: Report, days: Days, models: Sequence[Model] = ()) -> None:
        self.pen, self._days, self._start_s = pen, days, round(report.start_s)
        self._analysis = Analysis(report=shifted(report, -self._start_s), models=models)
        self.summary = summarize(self._analysis, pen.name or pen.id, [], days.local(self._start_s))

    def findings(self, still: Picture | None, most_snapshots: int) -> dict[str, Any]:
        """The still gives the size that boxes refer to, so without one no picture is shown."""
        analysis = self._analysis
        surest = sorted(analysis.report.episodes, key=lambda episode: -episode.confidence)
        for episode in surest[most_snapshots if still else 0 :]:
            episode.snapshot = b""
        if still:
            analysis.run.CopyFrom(Run(width=still.width, height=still.height))
            analysis.overview.CopyFrom(still.frame)
            analysis.overview.time_s = still.time_s - self._start_s
            analysis.overview_picture = still.jpeg
        return findings(self.summary, analysis, self._time_of_day)

    def _time_of_day(self, time_s: float) -> str:
        return f"{self._days.local(self._start_s + time_s):%H:%M:%S}".removesuffix(":00")

    def rows(self, table: str) -> list[dict[str, Any]]:
        summary, video = self.summary, self.summary["video"]
        if table == "animals":
            return summary["animals"]
        parts = {f"{p['name'].replace(' ', '_')}_score": p["score"] for p in summary["parts"]}
        seen = bool(summary["animals"])
        verdicts = [animal["verdict"] for animal in summary["animals"]]
        judged = {*verdicts} - {"not assessed"}
        more = {
            "no_score_reason": summary["reason"],
            "observed_s": video["observed_s"],
            "unknown_s": round(max(video["duration_s"] - video["observed_s"], 0), 2),
            "lying_together": summary["lying_together"] if seen else None,
            "fights": len(summary["episodes"]) if seen else None,
            "flagged_animals": verdicts.count("abnormal") if judged else None,
            "advice": " ".join(summary["advice"]),
        }
        return [summary | summary["budget"] | parts | more]


def csv_pieces(pens: Iterable[PenDay], day: date, table: str) -> Iterator[str]:
    """A row for each pen, or for each animal. What is not known is left empty."""
    columns = ANIMAL_COLUMNS.split(",") if table == "animals" else PEN_COLUMNS
    # The mark tells a spreadsheet that the file is UTF-8.
    yield "\ufeff" + csv_text([["day", "pen_id", "pen_name", *columns]])
    for each in pens:
        yield csv_text(
            [day.isoformat(), each.pen.id, each.pen.name, *map(row.get, columns)]
            for row in each.rows(table)
        )
