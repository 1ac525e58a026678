"""Doing an iteration's work on other threads, a little before its results are wanted."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

_END: Any = object()


def map_ahead[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, depth: int
) -> Generator[Result]:
    """In order, with up to `depth` more in hand. Closing it waits for those that have begun."""
    pending = deque[Future[Result]]()
    with _pool(workers) as pool:
        for item in items:
            pending.append(pool.submit(copy_context().run, work, item))
            if len(pending) > depth:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def read_ahead[Item](items: Generator[Item], depth: int) -> Iterator[Iterator[Item]]:
    """Begins at once, on one thread."""
    read_one = partial(copy_context().run, partial(next, items, _END))
    with closing(items), _pool(1) as pool:
        pending = deque(pool.submit(read_one) for _ in range(depth))

        def take() -> Any:
            pending.append(pool.submit(read_one))
            return pending.popleft().result()

        yield iter(take, _END)


@contextmanager
def _pool(workers: int) -> Iterator[ThreadPoolExecutor]:
    pool = ThreadPoolExecutor(workers)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
