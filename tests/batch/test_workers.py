import itertools
import os
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from commandline import doubling, importable_tests, lines, misbehave, times, verif, wait_until, write_pair

from verif.batch import workers
from verif.batch.pairs import Pair, Side
from verif.batch.runner import Settings, check_all
from verif.batch.workers import Job, Limits, map_items
from verif.core import clock
from verif.core.verdict import Options

JOB = Job(misbehave, Limits(seconds=100))


@pytest.mark.parametrize(
    ("item", "limits", "cause"),
    [
        ("crash", Limits(100), "crashed (Abort"),
        ("raise", Limits(100), "KeyError: 'oops'"),
        ("hang", Limits(2), "ran out of time"),
        ("swell", None, "ran out of memory"),
    ],
)
def test_an_item_that_goes_wrong_harms_no_other(item, limits, cause):
    limits = limits or Limits(100, psutil.Process().memory_info().rss + (100 << 20))
    first, lost, last = map_items(Job(misbehave, limits), [1, item, 2])
    assert (first.results, first.lost, last.results, last.lost) == (["started", 1], None, ["started", 2], None)
    assert cause in lost.lost
    assert (lost.results, lost.doing) == (["started"], f"doing {item}")


def test_items_are_drawn_as_needed_and_closing_leaves_no_process(monkeypatch):
    monkeypatch.setattr(workers, "_ITEMS_IN_A_LIFE", 3)
    others, endless = set(psutil.Process().children()), itertools.count()
    with closing(map_items(JOB, endless, jobs=2)) as outcomes:
        assert all(outcome.results[1] == outcome.item for outcome in itertools.islice(outcomes, 20))
    assert next(endless) <= 24
    assert set(psutil.Process().children()) <= others


def test_a_prover_that_dies_costs_only_the_functions_it_had_not_answered(monkeypatch):
    from verif.prove import refinement

    real = refinement.check_functions

    def fragile(before, after, options):
        if before.attributes["sym_name"].value == "fatal":
            clock.announce("a hard question")
            list(misbehave("crash"))
        return real(before, after, options)

    monkeypatch.setattr(refinement, "check_functions", fragile)
    rest = doubling("fatal") + doubling("late")
    pairs = [
        Pair(Side("a", (doubling() + rest).encode()), Side("b", (times(3) + rest).encode())),
        Pair(Side("c", doubling().encode()), Side("d", times(2).encode())),
    ]
    records = []
    check_all(pairs, Settings(Options(), jobs=2), records.extend)
    assert [record.verdict.verdict for record in records] == ["refuted", "unknown", "unknown", "proved"]
    assert "crashed" in records[1].verdict.reason
    assert "it was at: doing crash" in records[1].verdict.reason

    monkeypatch.undo()
    check_all(pairs[:1], Settings(cache=False), records.extend)
    assert records[-2].verdict.proved


def test_a_file_that_crashes_the_parser_is_bad_input(monkeypatch):
    monkeypatch.setattr("verif.prove.check.read", lambda *_: os.abort())
    records = []
    check_all([Pair(Side("a.mlirbc", b""))], Settings(), records.extend)
    assert (records[0].verdict.verdict, records[0].verdict.reason[:22]) == ("error", "a.mlirbc: MLIR crashed")


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback, in a folder that holds none of the pairs."""
    distributed = pytest.importorskip("distributed")
    (elsewhere := tmp_path / "elsewhere").mkdir()
    card, processes = elsewhere / "scheduler.json", []

    def start(module, *flags):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--host=127.0.0.1", "--no-dashboard", *flags]
        options = {"cwd": elsewhere, "env": importable_tests(), "stderr": subprocess.DEVNULL}
        processes.append(
            subprocess.Popen([*command, "--dashboard-address=127.0.0.1:0", "--scheduler-file", card], **options)
        )

    try:
        start("dask_scheduler", "--port=0")
        for _ in range(2):
            start("dask_worker", "--nthreads=1", "--no-nanny")
        wait_until(card.exists)
        with distributed.Client(scheduler_file=str(card)) as client:
            client.wait_for_workers(2, timeout=120)
            address = client.scheduler.address
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_finishes_the_run_when_a_worker_is_killed(cluster, tmp_path):
    address, (victim, _) = cluster
    items, outcomes = [0.05 + k / 1e6 for k in range(20)] + ["crash"], {}
    for outcome in map_items(JOB, items, cluster=address):
        outcomes[outcome.item] = outcome
        if len(outcomes) == 4:
            victim.kill()
    assert "crashed" in outcomes.pop("crash").lost
    assert {item: outcome.results[1] for item, outcome in outcomes.items()} == {item: item for item in items[:-1]}

    for factor in (1, 2, 3):
        write_pair(tmp_path / "pairs", factor, times(factor))
    done = verif("check", "pairs", "--json", "--cluster", address, cwd=tmp_path)
    assert [line["verdict"] for line in lines(done.stdout)] == ["refuted", "proved", "refuted"]
