import threading
import time
from itertools import count, islice

import pytest

from penwatch.ahead import map_ahead, read_ahead


def test_results_keep_their_order_and_the_source_is_read_only_so_far_ahead():
    numbers = count()
    results = map_ahead(lambda n: time.sleep(0.002 * (n % 3)) or 2 * n, numbers, 3, 4)
    assert list(islice(results, 10)) == [*range(0, 20, 2)]
    assert next(numbers) == 14


def test_a_failure_comes_after_all_that_was_read_before_it():
    def failing():
        yield from range(3)
        raise ValueError("broken")

    with read_ahead(failing(), 8) as items:
        assert list(islice(items, 3)) == [0, 1, 2]
        with pytest.raises(ValueError, match="broken"):
            next(items)


def test_leaving_early_closes_the_source_and_ends_every_thread():
    before, source = set(threading.enumerate()), map_ahead(str, count(), 2, 4)
    with read_ahead(source, 4) as items:
        assert next(items) == "0"
    assert next(source, None) is None
    assert set(threading.enumerate()) <= before
