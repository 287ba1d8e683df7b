"""Runs a job on a Dask cluster. Items and results travel in messages, so no file system is shared."""

import sys
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import CancelledError
from dataclasses import replace
from itertools import islice
from typing import Any

from verif.batch.version import code_version
from verif.batch.workers import Job, Outcome, Worker, map_on_workers
from verif.core.errors import InputError

_CONNECT_SECONDS = 10
_ITEMS_FOR_A_THREAD = 4

_this_thread = threading.local()


def map_on_cluster(job: Job, items: Iterable[Any], address: str) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker, as_completed
        from distributed.comm import get_address_host
    except ImportError:
        raise InputError("--cluster needs Dask: install mlir-verif with its `cluster` extra") from None
    try:
        # A client that fails on a malformed address cannot be closed again.
        get_address_host(address)
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"{address}: cannot reach a Dask scheduler: {error}") from None

    def submit_more() -> None:
        for item in islice(waiting, max(_ITEMS_FOR_A_THREAD * max(threads, 2) - len(sent), 0)):
            future = client.submit(_run_there, job, item, code_version(), pure=False)
            sent[future.key] = item
            running.add(future)

    with client:
        waiting, running = iter(items), as_completed(loop=client.loop)
        sent: dict[str, Any] = {}
        if not (threads := sum(client.nthreads().values())):
            print(f"{address} has no workers yet; waiting for one", file=sys.stderr)
        submit_more()
        for done, future in enumerate(running, 1):
            item = sent.pop(future.key)
            try:
                outcome = replace(future.result(), item=item)
                if done % 100 == 0:
                    threads = sum(client.nthreads().values())
            except KilledWorker:
                outcome = Outcome(item, lost="lost every Dask worker that took it on")
            except (CancelledError, OSError) as error:
                raise InputError(f"{address}: the cluster failed: {error}") from None
            yield outcome
            submit_more()


def _run_there(job: Job, item: Any, version: str) -> Outcome:
    """On a Dask worker. The item still gets a process of its own, so its limits hold and its crash stays its own."""
    if version != code_version():
        raise InputError("a Dask worker has another version of verif or of its solvers; install the same everywhere")
    worker = getattr(_this_thread, "worker", None)
    if worker is None or worker.job != job:
        if worker:
            worker.stop()
        worker = _this_thread.worker = Worker(job)
    (outcome,) = map_on_workers([worker], [item])
    return replace(outcome, item=None)
