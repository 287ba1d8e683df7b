"""Answers a question that is written in SMT-LIB, with either solver. The solver is fresh for each."""

from typing import Literal, NamedTuple

from verif.core.errors import InputError

Status = Literal["sat", "unsat", "unknown"]


class Answer(NamedTuple):
    status: Status
    #: For `sat`, the integers and truth values of a model, if the solver is z3.
    model: dict[str, str]


class Unreadable(ValueError):
    """The solver rejects the text."""


def _milliseconds(seconds: float) -> int:
    return max(1, min(int(seconds * 1000), 1 << 30))


def ask_z3(script: str, seconds: float) -> Answer:
    import z3

    solver = z3.Solver(ctx=z3.Context())
    solver.set(timeout=_milliseconds(seconds))
    try:
        solver.from_string(script)
    except z3.Z3Exception as error:
        raise Unreadable(" ".join(error.value.decode().split())) from None
    status = solver.check()
    if status != z3.sat:
        return Answer("unsat" if status == z3.unsat else "unknown", {})
    model = solver.model()
    plain = [name for name in model.decls() if not name.arity() and name.range().kind() != z3.Z3_UNINTERPRETED_SORT]
    return Answer("sat", {name.name(): str(model[name]) for name in plain})


def require_cvc5() -> None:
    from importlib.util import find_spec

    if find_spec("cvc5") is None:
        raise InputError("--recheck needs cvc5: pip install 'mlir-verif[recheck]'")


#: No one strategy is best on products of unknowns, so the time is shared among these.
_CVC5_STRATEGIES: tuple[dict[str, str], ...] = ({"nl-ext-tplanes": "true"}, {})


def ask_cvc5(script: str, seconds: float) -> Answer:
    for options in _CVC5_STRATEGIES:
        status = _cvc5(script, {**options, "tlimit-per": str(_milliseconds(seconds / len(_CVC5_STRATEGIES)))})
        if status != "unknown":
            break
    return Answer(status, {})


def _cvc5(script: str, options: dict[str, str]) -> Status:
    import cvc5

    solver = cvc5.Solver(cvc5.TermManager())
    for name, value in {"force-logic": "ALL", "fp-exp": "true", "verbosity": "-1", **options}.items():
        solver.setOption(name, value)
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "question")
    try:
        while not (command := parser.nextCommand()).isNull():
            # A file may come from anywhere, and other commands could write files or change the limits.
            harmless = command.getCommandName().startswith(("declare-", "define-", "assert"))
            if harmless and (complaint := command.invoke(solver, parser.getSymbolManager())):
                raise RuntimeError(complaint)
        result = solver.checkSat()
    except RuntimeError as error:
        raise Unreadable(" ".join(str(error).split())) from None
    return "unsat" if result.isUnsat() else "sat" if result.isSat() else "unknown"
