"""Works on several photos at once, and gives the answers in order."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import torch

InputT = TypeVar("InputT")
OutputT = TypeVar("OutputT")

_MOST_WORKERS = 8
_thread_count_lock = threading.Lock()


def in_parallel(work: Callable[[InputT], OutputT], inputs: Iterable[InputT]) -> Iterator[OutputT]:
    """Lazily, a few inputs ahead.

    A photo for each core is faster than all cores on each photo, as decoding and much else use
    only one. On CUDA the workers decode while the device runs, and their calls make its batches.
    """
    cores = torch.get_num_threads()
    workers = min(cores, _MOST_WORKERS)
    pending: deque[Future[OutputT]] = deque()
    pool = ThreadPoolExecutor(workers, initializer=_use_cores, initargs=(cores // workers, cores))
    try:
        source = iter(inputs)
        while True:
            try:
                pending.append(pool.submit(work, next(source)))
            except StopIteration:
                break
            except Exception:  # what came before a broken input is still answered
                yield from (each.result() for each in pending)
                raise
            if len(pending) > workers:
                yield pending.popleft().result()
        yield from (each.result() for each in pending)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _use_cores(own: int, usual: int) -> None:
    """torch sets the count for this thread and for all later ones, so another sets theirs back."""
    with _thread_count_lock:
        torch.get_num_threads()  # takes the usual count now, and not at the first operation
        torch.set_num_threads(own)
        restorer = threading.Thread(target=torch.set_num_threads, args=(usual,))
        restorer.start()
        restorer.join()
