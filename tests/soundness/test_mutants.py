"""No mutant that differs on a small input is proved. mutants.py has the command for a long run."""

from collections import Counter

from soundness import mutants


def test_no_wrong_mutant_is_proved():
    results = list(mutants.campaign(0, 300))
    faults = [f"{each.status}: {each.detail}\n{each.before}\n{each.after}" for each in results if each.detail]
    assert not faults, faults[0]
    # A prover that proves nothing would pass too.
    statuses = Counter(each.status for each in results if each.slip)
    assert statuses["proved"] > 20
    assert statuses["not proved"] > 100


def test_a_prover_that_proves_everything_is_caught(monkeypatch):
    monkeypatch.setattr(mutants.refinement, "proves", lambda *_: True)
    caught = [each for each in mutants.campaign(0, 200) if each.status == "false proof"]
    assert len(caught) > 50
    assert {each.slip for each in caught} >= {"number", "operand"}
