import pytest
from prove.pairs import PAIRS, is_proved

import verif


def _cases(right):
    return [
        pytest.param(pair, id=name, marks=[pytest.mark.xfail(reason=pair.open)] if pair.open else [])
        for name, pair in PAIRS.items()
        if pair.right == right
    ]


@pytest.mark.parametrize("pair", _cases(right=True))
def test_a_right_rewrite_is_proved(pair):
    assert is_proved(pair)


@pytest.mark.parametrize("pair", _cases(right=False))
def test_a_wrong_rewrite_is_refuted(pair):
    assert verif.check(pair.text, reassociate=pair.reassociate).refuted
