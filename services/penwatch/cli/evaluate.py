"""`penwatch evaluate`: every figure in docs/accuracy.md."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from penwatch.cli.evaluate_detector import detector
from penwatch.cli.shared import Models, SequenceModel, open_sequence_model


class _DetectorByDefault(TyperGroup):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, "--help")
        return super().parse_args(ctx, args if named else ["detector", *args])


app = typer.Typer(
    cls=_DetectorByDefault,
    help="Measure a model or the whole chain. `evaluate DATA` is `evaluate detector DATA`.",
    no_args_is_help=True,
    rich_markup_mode=None,
)
app.command()(detector)
Seed = Annotated[
    int,
    typer.Option(min=0, help="The first seed. None from the default on was trained or tuned on."),
]
Pens = Annotated[int, typer.Option(min=1, max=100, help="How many simulated pens.")]
FIRST_SEED = 3_100_000


def _show(table: list[list[str]]) -> None:
    from penwatch.report.text import aligned

    print(aligned(table))


@app.command()
def tracks(
    sequence: Annotated[Path, typer.Argument(help="A MOTChallenge folder with gt/gt.txt.")],
    tracks: Annotated[Path, typer.Argument(help="What `penwatch track` wrote for it.")],
) -> None:
    """Score tracks by IDF1 and HOTA."""
    from penwatch import mot
    from penwatch.trials.track_scores import track_scores

    rows = mot.read_rows(tracks)
    idf1, hota = track_scores(sequence / "gt" / "gt.txt", rows)
    print(f"IDF1 {100 * idf1:.1f}, HOTA {100 * hota:.1f}, {len(set(rows[:, mot.ID].tolist()))} ids")


@app.command()
def identity(
    hours: Annotated[float, typer.Option(min=0.01, max=24)] = 24,
    pens: Annotated[int, typer.Option(min=0, max=100, help="How many filmed pens.")] = 20,
    seed: Seed = FIRST_SEED,
) -> None:
    """Follow 25 simulated animals for hours, and filmed pens for minutes."""
    from penwatch.trials.tables import identity_table

    _show(identity_table(seed, hours, pens))


@app.command()
def sequence(
    data: Annotated[
        Path | None, typer.Argument(help="As for `train sequence`; simulated pens if not given.")
    ] = None,
    model: SequenceModel = None,
    pens: Pens = 24,
    seed: Seed = FIRST_SEED,
) -> None:
    """Score a sequence model second by second, beside the paper's LSTM and other baselines."""
    from penwatch.inference.source import ModelSource
    from penwatch.sequence.scoring import Scorer
    from penwatch.training.aggression.measure import compared
    from penwatch.training.aggression.recordings import read_labelled
    from penwatch.training.aggression.simulated import simulated_parts

    scorer = Scorer(open_sequence_model(model))
    _show(
        compared(
            scorer, *(read_labelled(data, ModelSource()) if data else simulated_parts(seed, pens))
        )
    )


@app.command()
def fights(
    pens: Pens = 24,
    seed: Seed = FIRST_SEED,
    models: Models = None,
    cut_outs: Annotated[
        Path | None,
        typer.Option(
            metavar="DATA",
            help="Film the sheep of these labelled photographs, cut out, in place of drawn ones.",
        ),
    ] = None,
) -> None:
    """Film simulated pens, and match the episodes found to the true fights."""
    from penwatch.inference.source import ModelSource
    from penwatch.trials.tables import fights_table

    if cut_outs:
        from penwatch.training.aggression.puppets import puppet_table

        _show(puppet_table(cut_outs, seed, pens, ModelSource(models)))
    else:
        _show(fights_table(seed, pens, ModelSource(models)))


@app.command()
def welfare(pens: Pens = 40, seed: Seed = FIRST_SEED, models: Models = None) -> None:
    """Judge simulated pens that hold ill animals."""
    from penwatch.inference.source import ModelSource
    from penwatch.trials.tables import welfare_table

    _show(welfare_table(seed, pens, ModelSource(models)))


@app.command()
def alerts(
    pens: Pens = 2,
    days: Annotated[int, typer.Option(min=1, max=60)] = 7,
    seed: Seed = FIRST_SEED,
) -> None:
    """Count the alerts of simulated pens in which nobody is ill and nobody fights."""
    from penwatch.trials.false_alerts import false_alerts_table

    _show(false_alerts_table(seed, pens, days))


@app.command()
def sampling(pens: Pens = 24, seed: Seed = FIRST_SEED, models: Models = None) -> None:
    """Compare the default sampling with --every-frame, on filmed pens."""
    from penwatch.inference.source import ModelSource
    from penwatch.trials.sampling import sampling_table

    _show(sampling_table(seed, pens, ModelSource(models)))
