"""One JSON object a line, on standard error."""

import os
import sys
from contextlib import suppress

import structlog


class _Lines:
    def write(self, line: str) -> None:
        """A log that is on a full disk must not stop the work that it tells of."""
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{line}\n".encode())

    debug = info = warning = error = write


def log_as_json() -> None:
    structlog.configure(
        processors=[
            structlog.contextvars.merge_contextvars,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            # A plain traceback shows no variables, one of which might hold a password.
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: _Lines(),
    )
