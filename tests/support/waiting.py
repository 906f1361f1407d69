"""Synchronisation by condition. The deadline only turns a hang into a failure."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

DEADLINE = 120


def wait_until(condition: Callable[[], object]) -> None:
    end = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.001)


@contextmanager
def repeating(action: Callable[[], object]) -> Iterator[None]:
    """Runs `action` once, then over and over in a thread until the block ends. Its errors count."""
    stop = threading.Event()

    def repeat() -> None:
        while not stop.is_set():
            action()

    action()
    with ThreadPoolExecutor(1) as pool:
        outcome = pool.submit(repeat)
        try:
            yield
        finally:
            stop.set()
        outcome.result()
