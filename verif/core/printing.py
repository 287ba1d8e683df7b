"""Terms as text, for messages and for debugging."""

from verif.core import terms as t
from verif.core.loops import Loop
from verif.core.terms import Term


def show(term: Term, depth: int = 12) -> str:
    def inner(part: Term) -> str:
        return f"({show(part, depth - 1)})" if part.op == t.SUM else show(part, depth - 1)

    def listed(parts: t.Terms) -> str:
        return ", ".join(show(part, depth - 1) for part in parts)

    op, args = term.op, term.args
    if op == t.CONST:
        return str(float.fromhex(term.param) if isinstance(term.param, str) else term.param)
    if op in (t.SYMBOL, t.VAR):
        return term.param[0]
    if op == t.POISON:
        return "unspecified" if term.param else "poison"
    if depth <= 0:
        return "..."
    if op == t.SUM:
        scales, constant = term.param
        parts = [{1: "", -1: "-"}.get(scale, f"{scale}*") + inner(arg) for arg, scale in zip(args, scales)]
        return " + ".join(parts + [str(constant)] * bool(constant)).replace("+ -", "- ")
    if op == t.PRODUCT:
        return "*".join(map(inner, args))
    if op in (t.DIV, t.AND, t.OR):
        return "(" + f" {op} ".join(map(inner, args)) + ")"
    if op in (t.GE, t.EQ):
        return f"{show(args[0], depth)} {'>=' if op == t.GE else '=='} 0"
    if op == t.READ:
        return f"{inner(args[0])}[{listed(args[1:])}]"
    if op == t.FOLD:
        loop = Loop.of(term)
        return (
            f"fold({listed(loop.counters)} < {listed(loop.counts)}; "
            f"{listed(loop.carried)} = {listed(loop.inits)}; {listed(loop.nexts)})"
        )
    if term.shape is not None or op == t.LOOP:
        return f"{op}#{term.id}"
    name = term.param[0] if op in (t.APPLY, t.OPAQUE) else f"wrap.{term.param}" if op == t.WRAP else op
    return f"{name}({listed(args)})"
