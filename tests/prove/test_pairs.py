import pytest
from prove.pairs import PAIRS, is_proved, programs, verdict

from verif.core.execution import run

RIGHT = {name: pair for name, pair in PAIRS.items() if pair.right}
WRONG = {name: pair for name, pair in PAIRS.items() if not pair.right}


def _decided(pair):
    found = verdict(pair.text, reassociate=pair.reassociate, timeout=1 if pair.open else 60)
    if pair.open and found.unknown:
        pytest.xfail(pair.open)
    return found


@pytest.mark.parametrize("pair", RIGHT.values(), ids=RIGHT)
def test_a_right_rewrite_is_proved(pair):
    found = _decided(pair)
    assert found.proved, found.reason


@pytest.mark.parametrize("pair", WRONG.values(), ids=WRONG)
def test_a_wrong_rewrite_is_refuted_by_an_input_that_replays(pair):
    assert not is_proved(pair, seconds=0.2)
    found = _decided(pair)
    assert found.refuted, found.reason
    example = found.counterexample
    before, after = (run(side, example.inputs, element=example.element) for side in programs(pair.text))
    assert before.undefined is None
    assert before != after
