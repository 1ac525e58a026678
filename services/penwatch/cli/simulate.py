"""`penwatch simulate`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli.shared import progress
from penwatch.errors import PenwatchError
from penwatch.simulator.kinds import Feeding, Floor, Illness, Light, View


def simulate(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="The folder for video.mp4 and its truth.")
    ],
    seed: Annotated[int, typer.Option(help="The same seed gives the same pen.")] = 0,
    seconds: float = 420,
    animals: Annotated[int, typer.Option(help="2 to 50.")] = 8,
    lame: Annotated[int, typer.Option(help="How many of them limp.")] = 1,
    size: Annotated[str, typer.Option(metavar="WxH")] = "640x480",
    fps: float = 10,
    view: View = View.OVERHEAD,
    light: Light = Light.DAY,
    floor: Floor = Floor.STRAW,
    feeding: Feeding = Feeding.TIMED,
    fights_per_hour: Annotated[float, typer.Option(min=0, max=600)] = 25,
    chases_per_hour: Annotated[float, typer.Option(min=0, max=600, help="Courtship.")] = 10,
    visits_per_hour: Annotated[
        float, typer.Option(min=0, max=600, help="By a person, a dog or a barrow.")
    ] = 3,
    panics_per_hour: Annotated[float, typer.Option(min=0, max=600, help="The flock bolts.")] = 0,
    ill: Annotated[
        list[Illness] | None, typer.Option(help="One more ill animal; may be repeated.")
    ] = None,
    zoom: Annotated[float, typer.Option(help="Above 1, only part of the pen is in view.")] = 1,
) -> None:
    """Film a simulated pen whose truth is known."""
    from penwatch.report.staging import staged
    from penwatch.simulator.output import write_simulation
    from penwatch.simulator.scenario import Scenario

    if not (sides := re.fullmatch(r"\s*(\d*[02468])\s*[xX×]\s*(\d*[02468])\s*", size)):
        raise PenwatchError(f"--size must be two even numbers, as in 640x480, not {size!r}")
    scenario = Scenario(
        seed,
        seconds,
        animals,
        lame,
        (int(sides[1]), int(sides[2])),
        fps,
        view,
        light,
        floor,
        feeding,
        fights_per_hour=fights_per_hour,
        chases_per_hour=chases_per_hour,
        visits_per_hour=visits_per_hour,
        panics_per_hour=panics_per_hour,
        ill=tuple(ill or ()),
        zoom=zoom,
    )
    with staged(out) as folder, progress("Simulating", seconds) as advance:
        life = write_simulation(scenario, folder, advance)
    fights = sum(event.kind == "fight" for event in life.events)
    print(f"Wrote {out / 'video.mp4'}. Animals: {animals}. Lame: {lame}. Fights: {fights}.")
