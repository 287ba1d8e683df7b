"""The evaluator gives what LLVM's compiled code gives."""

from functools import cache

import pytest
from semantics import array_cases, llvm, scalar_cases, vector_cases

GROUPS = {"scalar": scalar_cases.CASES, "array": array_cases.CASES, "vector": vector_cases.CASES}


@cache
def compiled(group):
    return dict(zip(GROUPS[group], llvm.compiled(list(GROUPS[group].values()))))


@llvm.needs_llvm
@pytest.mark.parametrize(("group", "name"), [(group, name) for group, cases in GROUPS.items() for name in cases])
def test_op(group, name):
    assert llvm.differences(GROUPS[group][name], compiled(group)[name]) == ([], 0)
