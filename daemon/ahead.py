"""Working on an iterator's next items while the present one is used."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import repeat


@contextmanager
def ahead[T](items: Iterator[T], most: int) -> Iterator[Iterator[T]]:
    """Starts at once, on another thread. No item may be None."""
    pool = ThreadPoolExecutor(1)
    try:
        coming = pool.map(lambda source: next(source, None), repeat(items), buffersize=most)
        yield iter(coming.__next__, None)
    finally:
        pool.shutdown(cancel_futures=True)
