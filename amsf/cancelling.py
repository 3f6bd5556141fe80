"""Lets one thread stop another's long work at its next pass of a network."""

import threading
from contextvars import ContextVar


class Cancelled(Exception):
    pass


# Set by whoever starts the work, in the context that it runs in.
cancel_request: ContextVar[threading.Event | None] = ContextVar("cancel_request", default=None)


def stop_if_cancelled() -> None:
    if (request := cancel_request.get()) and request.is_set():
        raise Cancelled
