"""Spreads the assets over the workers of a Dask cluster, each of which reads the library and its share for itself."""

import threading
from collections.abc import Iterator
from functools import lru_cache

from threadpoolctl import threadpool_limits

from likeness._support import software
from likeness.errors import SetupError
from likeness.records.screening import Asset
from likeness.screening.screener import Job, Screener

_CONNECT_SECONDS = 15
_one_at_a_time = threading.Lock()  # A batch uses all of its worker's cores.


def screen_on(scheduler: str, screener: Screener, batches: list[list[str]]) -> Iterator[list[Asset]]:
    """Dask runs a lost worker's batches again elsewhere."""
    with software.needing_extra("cluster"):
        from distributed import Client, KilledWorker
    try:
        client = Client(scheduler, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise SetupError(f"No Dask scheduler answers at {scheduler}. Start it, or leave --scheduler off.") from error
    with client:
        expected = {"job": screener.job, "release": software.release_digest(), "library": screener.key}
        try:
            client.wait_for_workers(1, timeout=4 * _CONNECT_SECONDS)
            yield from (future.result() for future in client.map(_screen, batches, pure=False, **expected))
        except (TimeoutError, KilledWorker) as error:
            raise SetupError(f"The cluster at {scheduler} has no worker that lasts. Read the workers' logs.") from error


def _screen(paths: list[str], job: Job, release: str, library: str) -> list[Asset]:
    if release != software.release_digest():
        raise SetupError("A worker runs another release of likeness. Install the same one everywhere.")
    with _one_at_a_time, threadpool_limits(1, "blas"):
        return _screener(job, library).screen(paths)


@lru_cache(maxsize=1)
def _screener(job: Job, library: str) -> Screener:
    screener = Screener(job)
    if screener.key != library:
        raise SetupError(f"A worker finds other works at {job.library}. Give every machine the same folders.")
    return screener
