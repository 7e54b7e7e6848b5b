"""Makes the disk fail, and watches the network, from beneath every library."""

import os
import sys
from contextlib import contextmanager, suppress

import pytest

from likeness import IntakeError

_listeners = []
sys.addaudithook(lambda event, arguments: [listener(event, arguments) for listener in _listeners])


class _Killed(BaseException):
    pass


@contextmanager
def _listening(listener):
    _listeners.append(listener)
    try:
        yield
    finally:
        _listeners.remove(listener)


@contextmanager
def disk(fault=lambda number, event, path: None):
    """Calls `fault` before each change to the disk, and gives the list of their kinds."""
    changes = []

    def listener(event, arguments):
        writes = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(arguments[0], int)
        is_change = writes or event in ("os.rename", "os.mkdir", "os.remove", "os.rmdir")
        if is_change and "__pycache__" not in (path := os.fsdecode(arguments[0])):
            changes.append(event)
            fault(len(changes) - 1, event, path)

    with _listening(listener):
        yield changes


@contextmanager
def killed_at(moment):
    """Nothing reaches the disk from then on, not even from a `finally`, as after SIGKILL."""

    def fault(number, event, path):
        if number >= moment:  # Whatever tidies up expects to be refused, at worst.
            raise PermissionError if event in ("os.remove", "os.rmdir") else _Killed

    with suppress(_Killed), disk(fault) as changes:
        yield
    assert len(changes) > moment


@contextmanager
def full_from(moment):
    def fault(number, event, path):
        if number >= moment and event == "open":
            raise OSError(28, "No space left on device", path)

    with pytest.raises((OSError, IntakeError), match="No space left"), disk(fault):
        yield


def read_only(folder):
    """Permissions would not stop root, who runs the tests in a container."""

    def fault(number, event, path):
        if path.startswith(str(folder)):
            raise OSError(30, "Read-only file system", path)

    return disk(fault)


def moments(changes, spread=4):
    """Just before and after each of the last renames, which are what publishes, and some more spread over the run."""
    renames = [at for at, event in enumerate(changes) if event == "os.rename"][-3:]
    evenly = range(1, len(changes), max(1, len(changes) // spread))
    return sorted({*evenly, *renames, *(at + 1 for at in renames if at + 1 < len(changes))})


@contextmanager
def network():
    """Gives the list of every attempt to look up a name or reach an address, each of which fails."""
    attempts = []

    def listener(event, arguments):
        if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"):
            attempts.append(arguments)
            raise OSError(101, "Network is unreachable")

    with _listening(listener):
        yield attempts
