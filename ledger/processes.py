"""Other processes, for work that threads cannot share because of the interpreter's lock."""

import gc
import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor


def cores() -> int:
    return min(os.cpu_count() or 1, 16)


def process_pool(niceness: int = 0) -> ProcessPoolExecutor:
    """Its processes start when they are first needed, and end with ours."""
    # Spawned, since an SQLite connection does not survive a fork.
    context = multiprocessing.get_context("spawn")
    return ProcessPoolExecutor(cores(), context, _begin_worker, (niceness,))


def _begin_worker(niceness: int) -> None:
    if hasattr(os, "nice"):
        os.nice(niceness)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle.
    gc.set_threshold(50_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
