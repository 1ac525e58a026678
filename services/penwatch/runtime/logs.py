"""One JSON object a line, on standard error."""

import logging
import os
import re
import sys
import threading
from contextlib import suppress

import structlog
from structlog.typing import EventDict

from penwatch.runtime.trace import trace

# Our own messages never hold an address with its password, but a library's may.
USERINFO = re.compile(r'(?<=://)[^\s"]{1,1000}@')


class _Lines:
    def write(self, line: str) -> None:
        """A log that is on a full disk must not stop the work that it tells of."""
        with suppress(OSError):
            os.write(sys.stderr.fileno(), f"{USERINFO.sub('***@', line)}\n".encode())

    debug = info = warning = error = write


class _Libraries(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        log = structlog.get_logger()
        write = log.error if record.levelno >= logging.ERROR else log.warning
        write(record.getMessage(), logger=record.name, exc_info=record.exc_info)


def _add_trace(_: object, __: str, event: EventDict) -> EventDict:
    return {**{name: value for name, value in trace.get()._asdict().items() if value}, **event}


def log_as_json() -> None:
    structlog.configure(
        processors=[
            _add_trace,
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper("iso"),
            # A plain traceback shows no variables, one of which might hold a password.
            structlog.processors.format_exc_info,
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=lambda *_: _Lines(),
    )
    logging.basicConfig(handlers=[_Libraries()], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    threading.excepthook = lambda failure: structlog.get_logger().error(
        "a thread failed", exc_info=failure.exc_value
    )
