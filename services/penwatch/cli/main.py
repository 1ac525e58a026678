"""The `penwatch` command."""

import atexit
import gc
import io
import os
import signal
import sys

import typer

from penwatch.cli import alert, camera, evaluate, farm, pen, token, train, webhook
from penwatch.cli.analyze import analyze
from penwatch.cli.classify import classify
from penwatch.cli.detect import detect
from penwatch.cli.evaluate_detector import explain
from penwatch.cli.label import label
from penwatch.cli.models import export, import_model
from penwatch.cli.networks import networks
from penwatch.cli.serve import backup, restore, serve
from penwatch.cli.simulate import simulate
from penwatch.cli.track import track
from penwatch.errors import PenwatchError

EXTRAS = {"tritonclient": "triton", "onnx": "export"} | dict.fromkeys(
    ("torch", "sklearn", "safetensors", "PIL", "transformers"), "train"
)

app = typer.Typer(
    help="Sheep welfare monitoring from pen cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    analyze,
    detect,
    track,
    classify,
    simulate,
    serve,
    farm.apply,
    camera.upload,
    farm.replicas,
    backup,
    restore,
    label,
    explain,
    export,
    networks,
):
    app.command()(command)
app.command("import")(import_model)
for module in (farm, pen, camera, alert, webhook, token, train, evaluate):
    app.add_typer(module.app, name=module.__name__.rpartition(".")[2])


def main() -> None:
    # The matrices here are small, and an idle BLAS pool spins on cores that the detector needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwind on SIGTERM as on Ctrl-C, so that scratch files go and servers drain.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Searching all that is imported for garbage, again and again and at the end, would add a
    # sixth of a second to each command. torch's libraries report what is not collected as leaks.
    atexit.register(lambda: None if "torch" in sys.modules else gc.freeze())
    gc.set_threshold(5000)
    # A pen's name may hold letters that the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="penwatch")
    except (PenwatchError, OSError) as error:
        sys.exit(f"penwatch: {' '.join(str(error).splitlines())}")
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get((error.name or "").partition(".")[0])):
            raise
        sys.exit(f"penwatch: this needs {error.name}; install Penwatch with its [{extra}] extra")
