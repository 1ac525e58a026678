"""The trials that `penwatch evaluate` runs, as tables of text."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from penwatch.inference.source import ModelSource
from penwatch.simulator.detections import simulated_detections
from penwatch.simulator.kinds import Feeding, Illness, Light, View
from penwatch.simulator.life import live
from penwatch.simulator.scenario import Scenario
from penwatch.trials import filming, scenarios
from penwatch.trials.fights import fight_tally
from penwatch.trials.identity import identity_tally
from penwatch.trials.illness import illness_tally, watched
from penwatch.trials.scenarios import in_parallel

Table = list[list[str]]
# The maker of each group of pens, where its seeds begin, and its size beside the first group's.
FIGHT_GROUPS: dict[str, tuple[Callable[[int], Scenario], int, float]] = {
    "3 to 25 animals": (scenarios.quarrelsome, 0, 1),
    "Edge": (scenarios.at_the_edge, 100, 1 / 3),
    "25 overhead, 1440p": (scenarios.large_picture, 200, 1 / 6),
    "30 to 50 animals": (scenarios.crowded, 300, 1 / 6),
}
AILING_SEEDS, IDENTITY_SEEDS = 1000, 2000


def fights_table(first_seed: int, pens: int, models: ModelSource) -> Table:
    groups = {
        name: [make(first_seed + offset + n) for n in range(round(pens * share))]
        for name, (make, offset, share) in FIGHT_GROUPS.items()
    }
    everyone = [pen for group in groups.values() for pen in group]
    tallies = dict(zip(everyone, in_parallel(partial(_fights, models), everyone), strict=True))
    (name, main), *others = groups.items()
    parts = {
        name: main,
        "… overhead": [pen for pen in main if pen.view is View.OVERHEAD],
        "… from a corner": [pen for pen in main if pen.view is View.CORNER],
        "… infrared": [pen for pen in main if pen.light is Light.INFRARED],
    } | dict(others)
    return fight_rows(
        {
            name: sum((tallies[pen] for pen in part), Counter())
            for name, part in parts.items()
            if part
        }
    )


def fight_rows(tallies: Mapping[str, Counter[str]]) -> Table:
    measures: dict[str, Callable[[Counter[str]], str]] = {
        "Pens": lambda t: str(t["pens"]),
        "Mean IDF1": lambda t: f"{t['idf1'] / t['pens'] / 10:.1f}",
        "Precision": lambda t: _share(t["found"], t["found"] + t["false"]),
        "Recall": lambda t: _share(t["found"], t["fights"]),
        "Right pair": lambda t: _share(t["right_pair"], t["found"]),
        "Right initiator": lambda t: _share(t["right_initiator"], t["found"]),
        "Chases taken for fights": lambda t: _share(t["chases_taken"], t["chases"]),
        "Panics reported": lambda t: _share(t["panics_reported"], t["panics"]),
        "Panics taken for fights": lambda t: _share(t["panics_taken"], t["panics"]),
        "Visits with a false episode": lambda t: _share(t["visits_taken"], t["visits"]),
        "Visitors tracked": lambda t: _share(t["visits_tracked"], t["visits"]),
    }
    return [
        ["", *tallies],
        *([name, *map(cell, tallies.values())] for name, cell in measures.items()),
    ]


def welfare_table(first_seed: int, pens: int, models: ModelSource) -> Table:
    everyone = [scenarios.ailing(first_seed + AILING_SEEDS + n) for n in range(pens)]
    results = list(zip(everyone, in_parallel(partial(_illness, models), everyone), strict=True))
    columns = {"All": [result for _, result in results]} | {
        f"{feeding}, {view}".capitalize(): [
            r for pen, r in results if (pen.feeding, pen.view) == (feeding, view)
        ]
        for feeding in Feeding
        for view in View
    }
    cells = {name: _illness_column(column) for name, column in columns.items() if column}
    return [
        ["", *cells],
        *([row, *(column[row] for column in cells.values())] for row in cells["All"]),
    ]


def identity_table(first_seed: int, hours: float, pens: int) -> Table:
    days = [
        Scenario(
            first_seed + IDENTITY_SEEDS,
            3600 * hours,
            25,
            0,
            fps=5,
            view=view,
            feeding=Feeding.AD_LIB,
            fights_per_hour=4,
            chases_per_hour=2,
            visits_per_hour=0.25,
        )
        for view in View
    ]
    films = [scenarios.ailing(first_seed + AILING_SEEDS + 2 * n) for n in range(pens)]
    tallies = in_parallel(
        _identity, [*((pen, False) for pen in days), *((pen, True) for pen in films)]
    )
    columns: dict[str, Counter[str]] = {}
    for number, (pen, tally) in enumerate(zip([*days, *films], tallies, strict=True)):
        source = "simulated detections" if number < len(days) else "from pixels"
        columns.setdefault(f"{pen.view}, {source}".capitalize(), Counter()).update(tally)
    measures: dict[str, Callable[[Counter[str]], str]] = {
        "Animal-hours": lambda t: f"{t['animal_hours']:.0f}",
        "Ids for animals": lambda t: f"{t['ids']} for {t['animals']}",
        "Changes of track": lambda t: str(t["changes"]),
        "… that its confidence expected": lambda t: f"{t['expected_changes']:.0f}",
        "Hours for each change": lambda t: (
            f"{t['animal_hours'] / t['changes']:.2f}" if t["changes"] else "no change"
        ),
        "Animals that never changed": lambda t: _share(t["never_changed"], t["animals"]),
        "Metres measured, of those walked": lambda t: f"{t['measured_m'] / t['true_m']:.0%}",
        "… counted while lying": lambda t: f"{t['lying_m'] / t['true_m']:.1%}",
    }
    return [
        ["", *columns],
        *([name, *map(cell, columns.values())] for name, cell in measures.items()),
    ]


def _fights(models: ModelSource, scenario: Scenario) -> Counter[str]:
    return fight_tally(filming.film(scenario, models), models)[0]


def _illness(models: ModelSource, scenario: Scenario) -> tuple[Counter[str], float, list[float]]:
    return illness_tally(watched(scenario, models))


def _identity(job: tuple[Scenario, bool]) -> dict[str, float]:
    scenario, filmed = job
    if filmed:
        film = filming.film(scenario, ModelSource())
        return identity_tally(film.life, film.detections)
    life = live(scenario)
    return identity_tally(life, simulated_detections(life, scenario.fps))


def _illness_column(results: Sequence[tuple[Counter[str], float, list[float]]]) -> dict[str, str]:
    t = sum((tally for tally, _, _ in results), Counter[str]())
    pens, animals = np.array([r[1] for r in results]), np.concatenate([r[2] for r in results])
    return {
        "Pens": str(t["pens"]),
        "Ill, flagged": _share(t["ill_flagged"], t["ill"]),
        **{f"… {kind}": f"{t[f'{kind}_flagged']}/{t[kind]}" for kind in Illness},
        "Ill, not assessed": str(t["ill_unknown"]),
        "Healthy, flagged": _share(t["healthy_flagged"], t["healthy"]),
        "Healthy, not assessed": str(t["healthy_unknown"]),
        "Pen's time budget, mean error": f"{pens.mean():.1f}",
        "… pens within 3 points": f"{(pens <= 3).sum()}/{len(pens)}",
        "An animal's, median error": f"{np.median(animals):.1f}" if len(animals) else "-",
        "… animals within 3 points": _share(int((animals <= 3).sum()), len(animals)),
    }


def _share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.0%})" if whole else "-"
