"""Which attributes are an op's own. The bindings do not say, so this is read from the op's text."""

import re

from verif.mlir.bindings import ir
from verif.mlir.text import STRING

_inherent: dict[tuple[str, str], bool] = {}
_hidden: dict[str, tuple[str, ...]] = {}
_NESTED = re.compile(r"[(<\[{][^()<>\[\]{}]*[)>\]}]")


def printed(op: ir.Operation, *, resources: bool = False, brief: bool = False) -> str:
    """The generic form of an op without its regions. In place, printing would number the values of all its function."""
    copy = op.clone(ip=False).operation
    try:
        return copy.get_asm(
            large_elements_limit=0 if brief else None,
            print_generic_op_form=True,
            use_local_scope=not resources,
            skip_regions=True,
            assume_verified=True,
        )
    finally:
        copy.erase()


def is_inherent(op: ir.Operation, attribute: str) -> bool:
    """Whether an attribute is the op's own. Others are discardable, and have no say in its meaning."""
    if (op.name, attribute) not in _inherent:
        _inherent[op.name, attribute] = attribute in _own_names(op)
    return _inherent[op.name, attribute]


def hidden_properties(op: ir.Operation) -> tuple[str, ...]:
    """The properties that are not stored as attributes. Only the op's text shows them, but it always does."""
    if op.name not in _hidden:
        _hidden[op.name] = tuple([name for name in _own_names(op) if name not in op.attributes])
    return _hidden[op.name]


def _own_names(op: ir.Operation) -> list[str]:
    text, found = re.sub(rf"{STRING}|->|>=", "", properties(printed(op, brief=True))), 1
    while found:
        text, found = _NESTED.subn("", text)
    return [entry.partition(" =")[0] for entry in text.split(", ") if entry]


def properties(generic: str) -> str:
    """The part of an op's generic form that lists its own attributes."""
    text = generic.partition(" <{")[2]
    depth = 0
    for token in re.finditer(rf"{STRING}|[{{}}]", text):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth < 0:
            return text[: token.start()]
    return text
