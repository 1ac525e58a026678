"""`penwatch classify`."""

from pathlib import Path
from typing import Annotated

import typer

from penwatch.cli.shared import Fps, SequenceModel, Triton, open_sequence_model, progress
from penwatch.errors import PenwatchError


def classify(
    sequence: Annotated[
        Path,
        typer.Argument(help="A MOTChallenge folder with gt/gt.txt, or the output of `analyze`."),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to write.")],
    tracks: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Other tracks, such as those of `penwatch track`."),
    ] = None,
    model: SequenceModel = None,
    triton: Triton = None,
    fps: Fps = None,
) -> None:
    """Score each close pair of tracks for aggression, second by second."""
    from penwatch.report.staging import staged
    from penwatch.sequence.scoring import Scorer
    from penwatch.track_files import find_tracks, read_tracks

    if (tracks := tracks or find_tracks(sequence)) and out.resolve() == tracks.resolve():
        raise PenwatchError(f"{out} is both an input and the output")
    frames, scorer = read_tracks(sequence, tracks, fps), Scorer(open_sequence_model(model, triton))
    rows, aggressive = 0, set()
    with (
        staged(out.parent) as folder,
        (folder / out.name).open("w") as file,
        progress("Classifying", frames[-1].time_s if frames else 0) as advance,
    ):
        file.write("start_s,end_s,track_a,track_b,score\n")
        for second, a, b, score in scorer.pair_scores(frames):
            file.write(f"{second},{second + 1},{a},{b},{score:.5f}\n")
            rows += 1
            if score >= scorer.manifest.settings["min_score"]:
                aggressive.add(second)
            advance(second)
    print(f"Scores: {rows}. Seconds with an aggressive pair: {len(aggressive)}. Written to {out}.")
    print(scorer.manifest.standing)
