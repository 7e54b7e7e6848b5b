"""`builds.jsonl`: one line for each build, with its time, its outcome and the hash of its report."""

import errno
import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

from likeness.custody.publishing import NAME_LENGTH


@contextmanager
def logging_build(file: Path, report_digest: Callable[[], str]) -> Iterator[None]:
    """Logs the build as `unfinished` at once, and overwrites that line with `built` or `failed` when the block ends.

    So a killed build has its line too. The three forms are padded to one length, so that the outcome needs no more
    space on a full disk. The caller must hold the folder's lock. Nothing else in a build reads the clock.
    """
    began = datetime.now(UTC).isoformat(timespec="seconds")

    def entry(outcome: str, report: str | None = None) -> bytes:
        return json.dumps({"time": began, "outcome": outcome, "report": report}).encode()

    width = len(entry("built", "0" * NAME_LENGTH))
    file.parent.mkdir(exist_ok=True)
    file.touch()
    with file.open("r+b", buffering=0) as log:
        earlier = log.readall()
        separator = b"\n" if earlier and not earlier.endswith(b"\n") else b""

        def write(text: bytes) -> None:
            line = separator + text.ljust(width) + b"\n"
            log.seek(len(earlier))
            if log.write(line) != len(line):
                log.truncate(len(earlier))
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(file))

        write(entry("unfinished"))
        try:
            yield
        except BaseException:
            with suppress(OSError):  # It would hide what went wrong first.
                write(entry("failed"))
            raise
        write(entry("built", report_digest()[:NAME_LENGTH]))
