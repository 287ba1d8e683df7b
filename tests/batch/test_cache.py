import sqlite3
import subprocess
from contextlib import closing

import pytest
from commandline import VERIF, doubling, lines, opaque, times, write_pair

from verif.batch import cache, runner
from verif.batch.pairs import Pair, Side
from verif.batch.runner import Settings, check_all
from verif.core.verdict import Options


@pytest.fixture
def check(monkeypatch):
    """Gives the verdict, and whether it came from the cache."""
    real, sent = runner.map_items, []

    def spy(job, items, **options):
        return real(job, (sent.append(item) or item for item in items), **options)

    def run(after, names=("a.mlir", "b.mlir"), cached=True, **options):
        sent.clear()
        records, pair = [], Pair(Side(names[0], doubling().encode()), Side(names[1], after.encode()))
        check_all([pair], Settings(Options(**options), cache=cached), records.extend)
        return records[0].verdict, not sent

    monkeypatch.setattr(runner, "map_items", spy)
    return run


@pytest.mark.parametrize("after", [times(2), times(3), opaque()])
def test_the_same_question_is_answered_from_the_cache(check, after):
    (first, first_hit), (second, second_hit) = check(after), check(after)
    assert (first_hit, second_hit) == (False, True)
    assert vars(first) | {"seconds": 0} == vars(second) | {"seconds": 0}


def test_content_options_and_code_are_all_in_the_key(check, monkeypatch, tmp_path):
    check(times(2))
    assert not check(times(3))[1]
    assert not check(times(2), reassociate=True)[1]
    assert not check(times(2), cached=False)[1]
    assert not any(check(times(2), certificate=str(tmp_path))[1] for _ in range(2))
    monkeypatch.setattr(cache, "code_version", lambda: "another")
    assert not check(times(2))[1]


def test_a_hit_speaks_of_the_files_that_were_asked_about(check):
    check(times(3))
    (moved, hit), (fresh, _) = (check(times(3), ("b.mlir", "a.mlir"), cached) for cached in (True, False))
    assert hit
    assert vars(moved) | {"seconds": 0} == vars(fresh) | {"seconds": 0}


def test_a_time_out_is_tried_again(check):
    for _ in range(2):
        verdict, hit = check(times(2), timeout=1e-9)
        assert (verdict.unknown, hit) == (True, False)


def test_damage_is_repaired(check):
    check(times(3))
    database = cache.cache_folder() / "cache.db"
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE Cache SET value = replace(value, 'refuted', 'proved')")
    for _ in range(2):
        verdict, hit = check(times(3))
        assert (verdict.refuted, hit) == (True, False)
        assert check(times(3))[1]
        database.write_bytes(b"not a database" * 500)


def test_a_cache_that_cannot_be_made_is_done_without(check, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("VERIF_CACHE_DIR", str(tmp_path / "file" / "cache"))
    assert check(times(2))[0].proved


def test_runs_at_the_same_time_share_it(tmp_path):
    for factor in range(10):
        write_pair(tmp_path, factor, times(factor))
    runs = [subprocess.Popen([*VERIF, "check", tmp_path, "--json", "-j1"], stdout=subprocess.PIPE) for _ in range(3)]
    for run in runs:
        assert [line["verdict"] == "proved" for line in lines(run.communicate()[0])] == [k == 2 for k in range(10)]
