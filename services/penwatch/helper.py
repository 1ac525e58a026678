"""An object in a process of its own, so that it does not share Python's global lock with us."""

import gc
import os
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import ExitStack, suppress
from importlib import import_module
from multiprocessing.connection import Connection, Pipe
from typing import Any, Self

from penwatch.errors import PenwatchError, UnavailableError

LONGEST_EXIT_S = 10


class Helper:
    """`maker` is `module:function`, a context manager that gives the object.

    The process imports it at once, and ends with ours even if ours is killed. If it dies, or takes
    more than `timeout_s` over a call, that call and all later ones raise UnavailableError.
    """

    def __init__(self, maker: str, *, timeout_s: float | None = None) -> None:
        self._timeout_s, self._lock, self._begun = timeout_s, threading.Lock(), False
        self._link, theirs = Pipe()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, maker, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for us, who then end it in good order.
                start_new_session=True,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def begin(self, *arguments: Any) -> None:
        """Passes these to the maker, and does not wait. If that fails, every call raises why."""
        self._begun = True
        with suppress(OSError):
            self._link.send(arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        with self._lock:
            try:
                self._link.send((method, arguments))
                if not self._link.poll(self._timeout_s):
                    raise TimeoutError
                result, error = self._link.recv()
            except EOFError, OSError:
                self._process.kill()
                raise UnavailableError(
                    f"a helper process ended with the status {self._process.wait()}"
                ) from None
        if error:
            raise error
        return result

    def dismiss(self) -> None:
        """Lets it tidy up and end, without waiting for that."""
        self._link.close()

    def close(self) -> None:
        self.dismiss()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(LONGEST_EXIT_S * self._begun)
        self._process.kill()
        self._process.wait()


def _help(maker: str, link: Connection[Any, Any]) -> None:
    # A supervisor may signal all our processes at once.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    gc.set_threshold(5000)
    module, _, name = maker.partition(":")
    make = getattr(import_module(module), name)
    with suppress(EOFError, ConnectionError), ExitStack() as stack:
        arguments, target, failure = link.recv(), None, None
        try:
            target = stack.enter_context(make(*arguments))
        except Exception as error:
            failure = _portable(error)
        while True:
            method, arguments = link.recv()
            try:
                reply = (None, failure) if failure else (getattr(target, method)(*arguments), None)
            except Exception as error:
                reply = None, _portable(error)
            link.send(reply)


def _portable(error: Exception) -> Exception:
    if isinstance(error, PenwatchError | OSError):
        return error
    return RuntimeError(f"in a helper process:\n{''.join(traceback.format_exception(error))}")


if __name__ == "__main__":
    _help(sys.argv[1], Connection(int(sys.argv[2])))
    # Its threads may be in the middle of native calls, which a normal exit would wait for or crash.
    os._exit(0)
