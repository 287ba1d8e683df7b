"""With `pytest --verif`, each NAME.before.mlir and NAME.after.mlir, or NAME.src.mlir and NAME.tgt.mlir, is a test.

Pytest loads this in every project of the environment, so it imports the rest of verif only when asked to work.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("verif").addoption
    add("--verif", action="store_true", help="collect pairs of MLIR files as tests")
    add("--verif-allow-unknown", action="store_true", help="skip a pair that stays unknown, rather than fail it")
    add("--verif-reassociate", action="store_true", help="allow float reductions to change their order")
    add("--verif-timeout", type=float, metavar="SECONDS", help="for one pair")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not parent.config.getoption("verif"):
        return None
    from verif.batch.pairs import pair_of

    return PairFile.from_parent(parent, path=file_path) if pair_of(str(file_path)) else None


class PairFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield PairTest.from_parent(self, name="refines")


class PairTest(pytest.Item):
    def runtest(self) -> None:
        from verif.batch.pairs import pair_of
        from verif.batch.records import Record
        from verif.batch.runner import Settings, check_all
        from verif.core.verdict import Options
        from verif.report.text import describe_record

        option = self.config.getoption
        options = Options(timeout=option("verif_timeout") or Options.timeout, reassociate=option("verif_reassociate"))
        records: list[Record] = []
        check_all(filter(None, [pair_of(str(self.path))]), Settings(options), records.extend)
        if findings := [record for record in records if not record.verdict.proved]:
            words = "\n".join(map(describe_record, findings))
            if option("verif_allow_unknown") and all(record.verdict.unknown for record in findings):
                pytest.skip(words)
            pytest.fail(words, pytrace=False)

    def reportinfo(self) -> tuple[Any, int, str]:
        return self.path, 0, self.path.name
