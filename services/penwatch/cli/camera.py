"""`penwatch camera` and `upload`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from penwatch.cli import operating as op
from penwatch.cli.options import client_of, connected, group
from penwatch.cli.shared import progress
from penwatch.clock import clock
from penwatch.errors import NotFoundError, PenwatchError

if TYPE_CHECKING:
    from penwatch.client import Client
    from penwatch.v1.common_pb2 import Picture
    from penwatch.v1.registry_pb2 import Camera

app = group("Add and change cameras, and see how they are.")


@app.command("set", help="Change a camera.")
@app.command("add", help="Add a camera to a pen. With no --url, its frames are pushed or uploaded.")
@connected
def put(
    client: "Client",
    context: typer.Context,
    camera: op.CameraId,
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="rtsp, rtsps, or http(s) for MJPEG.")
    ] = None,
    name: op.Name = None,
    username: Annotated[str | None, typer.Option(metavar="NAME")] = None,
    password_stdin: Annotated[
        bool, typer.Option("--password-stdin", help="Read the password from standard input.")
    ] = False,
    certificate_sha256: Annotated[
        str | None, typer.Option(metavar="HEX", help="A self-signed certificate to trust.")
    ] = None,
    site: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="For a camera that a farm-side replica reads."),
    ] = None,
    profile: Literal["fast", "paper"] | None = None,
    detector: Annotated[
        str | None, typer.Option(metavar="NAME", help="Another model, to find animals.")
    ] = None,
    model_version: Annotated[
        int | None, typer.Option(min=0, max=10**6, metavar="N", help="0 for the newest.")
    ] = None,
    pictures_only: Annotated[
        bool | None, typer.Option("--pictures-only/--scoring", help="A pen has one scoring camera.")
    ] = None,
    paused: Annotated[bool | None, typer.Option("--paused/--running")] = None,
) -> None:
    from getpass import getpass

    from penwatch.v1.registry_pb2 import Camera

    password = None
    if password_stdin:
        line = getpass() + "\n" if sys.stdin.isatty() else sys.stdin.readline()
        if not line:
            raise PenwatchError("standard input is empty; to have no password, send an empty line")
        password = line.rstrip("\r\n")
    changes = op.given(
        url=url,
        name=name,
        username=username,
        password=password,
        certificate_sha256=certificate_sha256,
        site=site,
        profile=profile and f"PROFILE_{profile.upper()}",
        detector=detector,
        model_version=model_version,
        pictures_only=pictures_only,
        paused=paused,
    )
    if context.info_name == "set":
        print(
            f"Changed {client.put_camera(Camera(id=camera, **changes), op.fields_of(changes)).id}."
        )
        return
    op.check_new(client.camera, camera)
    print(
        f"Added {client.put_camera(Camera(id=camera, **changes)).id}. It is"
        " on trial until you confirm it."
    )


@app.command("list")
@connected
def list_cameras(client: "Client", parent: op.Parent = "", json: op.Json = False) -> None:
    """List the cameras, with the state of each."""
    from penwatch.names import word_of

    op.show(
        client.cameras(parent),
        json,
        lambda camera: {
            "camera": camera.id,
            "use": "pictures"
            if camera.pictures_only
            else "on trial"
            if camera.on_trial
            else "scoring",
            "state": word_of(camera.status, "state") or "idle",
            "last_frame": op.ago(camera.status.last_frame_s),
            "analysed": camera.status.frames_analysed,
            "dropped": camera.status.frames_dropped,
            "reason": camera.status.reason,
        },
    )


def _latest_picture(client: "Client", camera: "Camera") -> "Picture":
    """A camera that has only had uploads has no live picture, but it has stills."""
    from penwatch.names import pen_of
    from penwatch.v1.common_pb2 import Picture
    from penwatch.v1.evidence_pb2 import EVIDENCE_KIND_STILL

    try:
        return client.picture(camera.id, any_age=not (camera.url or camera.status.state))
    except NotFoundError:
        for still in client.evidence(pen_of(camera.id)):
            if still.kind == EVIDENCE_KIND_STILL and still.camera_id == camera.id:
                shown = {key: getattr(still, key) for key in ("time_s", "width", "height", "frame")}
                return Picture(jpeg=client.download(still.id), **shown)
        raise


@app.command()
@connected
def picture(
    client: "Client",
    camera: op.CameraId,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JPEG to write.")],
    file: Annotated[
        Path | None,
        typer.Option("--pen", metavar="FILE", help="Draw this pen file's zones, to try them."),
    ] = None,
) -> None:
    """Save what a camera sees now, with each animal's box, id and activity, and the zones."""
    from penwatch.cli.pen_file import read_pen
    from penwatch.names import pen_of
    from penwatch.report.drawing import marked_jpeg
    from penwatch.report.outlines import outlined_jpeg

    latest = _latest_picture(client, described := client.camera(camera))
    jpeg = marked_jpeg(latest)
    if file or not described.pictures_only:
        jpeg = outlined_jpeg(jpeg, read_pen(file) if file else client.pen(pen_of(camera)))
    out.write_bytes(jpeg)
    print(
        f"Taken {op.ago(latest.time_s)}, with {len(latest.frame.scores)} animals. Written to {out}."
    )


@app.command()
@connected
def confirm(client: "Client", camera: op.CameraId) -> None:
    """End a camera's trial, once its boxes and activities look right by day and by night."""
    from penwatch.v1.registry_pb2 import ConfirmCameraRequest

    client.call(ConfirmCameraRequest(camera_id=camera))
    print(f"The alerts of {camera} now go to webhooks.")


@app.command()
@connected
def remove(client: "Client", camera: op.CameraId) -> None:
    """Remove a camera. Its pen keeps the history."""
    from penwatch.v1.registry_pb2 import DeleteCameraRequest

    client.call(DeleteCameraRequest(camera_id=camera))
    print(f"Removed {camera}.")


@connected
def upload(
    client: "Client",
    context: typer.Context,
    videos: Annotated[
        list[Path], typer.Argument(metavar="VIDEO...", help="Files, or a folder, of one camera.")
    ],
    camera: Annotated[str, typer.Option(metavar="FARM/PEN/CAMERA")],
    start: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="When it began, in the farm's time zone; else from the file's name.",
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace the stored minutes that it holds whole.")
    ] = False,
    ingest: Annotated[
        str | None,
        typer.Option(metavar="HOST:PORT", help="Send the video to this replica, as at a farm."),
    ] = None,
) -> None:
    """Add a recording, as from an SD card, to its pen's history."""
    from penwatch.client import File
    from penwatch.video.placing import time_in_name
    from penwatch.video.plan import plan_recording

    plan, days = plan_recording(videos), op.days_of(client, camera)
    if not (began := op.parsed_time(start, "--start") if start else plan.start):
        raise PenwatchError("the file's name does not say when it began, so give --start")
    files = [File(segment.path, segment.offset_s) for segment in plan.segments]
    named = [time for segment in plan.segments if (time := time_in_name(segment.name))]
    if len(named) == len(set(named)) == len(files) > 1:
        # Names follow the farm's wall clock, which may have been changed between two files.
        times_s = [days.aware(time).timestamp() for time in named]
        files = [File(each.path, s - times_s[0]) for each, s in zip(files, times_s, strict=True)]
    waiting = ""
    with (
        client_of(context.params | op.given(server=ingest)) as taker,
        progress("Uploading", plan.duration_s) as advance,
    ):
        for response in taker.upload(camera, days.aware(began), files, replace=replace):
            advance(response.read_s)
            if response.waiting_for and not waiting:
                print(f"Waiting: {response.waiting_for}", file=sys.stderr, flush=True)
            waiting = response.waiting_for
    print(
        f"Recorded {clock(response.recorded_seconds)} from"
        f" {days.iso(response.span.start_s)} to {days.iso(response.span.end_s)}."
    )
    print(
        f"Skipped as already covered: {response.skipped_seconds} s."
        + f" Replaced: {response.replaced_seconds} s." * replace
    )
    for note in (*plan.notes, *response.notes):
        print(f"Note: {note}")
