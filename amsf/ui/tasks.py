"""Long work that visitors start. One task runs at a time, so that the Transfer tab keeps a share of the processor."""

import atexit
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import copy_context

from amsf.cancelling import Cancelled, cancel_request, stop_if_cancelled
from amsf.errors import AMSFError

MAX_TASKS = 12
_POLL_SECONDS = 0.1

_turn = threading.Lock()
_unfinished: set["Task"] = set()


@contextmanager
def turn() -> Iterator[None]:
    """Waits until no other long work is running."""
    while not _turn.acquire(timeout=_POLL_SECONDS):
        stop_if_cancelled()
    try:
        yield
    finally:
        _turn.release()


class Task:
    """Runs `work` in a thread of its own, when its turn comes. It carries on if the page that started it is gone."""

    def __init__(self, work: Callable[[], None]) -> None:
        if len(_unfinished) >= MAX_TASKS:
            raise AMSFError(f"{MAX_TASKS} jobs are already waiting. Try again in a few minutes.")
        self.started_at: float | None = None  # None while it waits
        self.ended_at: float | None = None
        self.error = ""
        self._cancel = threading.Event()
        _unfinished.add(self)
        # ZeroGPU finds whose quota to spend in the request's context.
        self._thread = threading.Thread(target=copy_context().run, args=(self._run, work), daemon=True)
        self._thread.start()

    @property
    def cancelled(self) -> bool:
        return self._cancel.is_set()

    def cancel(self) -> None:
        self._cancel.set()

    def wait(self, seconds: float) -> bool:
        """Whether it has ended."""
        self._thread.join(seconds)
        return self.ended_at is not None

    def _run(self, work: Callable[[], None]) -> None:
        cancel_request.set(self._cancel)
        try:
            with turn():
                self.started_at = time.monotonic()
                work()
        except Cancelled:
            pass
        except (AMSFError, OSError) as error:
            self.error = str(error)
        except Exception:
            logging.exception("A task failed.")
            self.error = "The job failed. The app's log has the cause."
        finally:
            self.ended_at = time.monotonic()
            _unfinished.discard(self)


@atexit.register
def _end_all() -> None:
    """A thread that is still inside torch when Python exits aborts the process."""
    for task in list(_unfinished):
        task.cancel()
        task.wait(seconds=5)
