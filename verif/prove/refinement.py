"""The verdict on one pair of functions: prove it, or else refute it, or else say what stayed open."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import InputError, OutOfTime, Undecided
from verif.core.loops import Loop
from verif.core.program import Obligation, Program, Site
from verif.core.terms import Term
from verif.core.verdict import Counterexample, Options, Verdict
from verif.mlir.bindings import ir
from verif.mlir.functions import translate_pair
from verif.prove.claims.goals import Doubt
from verif.prove.claims.premises import never_defined
from verif.prove.loops.induction import work
from verif.prove.proof import Failure, Proof

if TYPE_CHECKING:
    from verif.prove.search.counterexamples import Search
    from verif.prove.search.replay import Finding

REORDERED = "float sums and products may be reordered"

#: A few open questions are enough to look for a fault in.
_MAX_FAILURES = 4
#: The most seconds that go into a `valid_if` or into showing a mere reassociation, and into refuting the whole of a
#: model once a layer is known to be wrong.
_INFERENCE, _WHOLE_MODEL = 3.0, 10.0
#: A model whose loops run more often than this cannot be evaluated in that time.
_TOO_LONG = 2e8
_ASSUMED = Site("--assume", "")


def check_functions(before: ir.Operation, after: ir.Operation, options: Options) -> Verdict:
    if options.certificate:
        from verif.prove.certificate import Recording

        recording = Recording()
        with clock.deep(), recording.listening():
            verdict = check_functions(before, after, replace(options, certificate=None))
        if verdict.proved:
            recording.write(before, after, options, verdict)
        return verdict
    try:
        with clock.limit(options.timeout), clock.deep(), _without_collector():
            t.forget()
            one, other = translate_pair(before, after)
            return _Check(_with_assumptions(one, options), other, options).verdict()
    except Undecided as error:
        return Verdict("unknown", reason=str(error))


def proves(before: Program, after: Program, options: Options) -> bool:
    """By proof alone: no input is ever run."""
    with clock.limit(options.timeout), suppress(Undecided), clock.deep():
        for patient in (False, True):
            proof = Proof(before, after, reassociate=options.reassociate, patient=patient)
            if next(proof.failures(), None) is None:
                return True
            if not proof.solvers.hurried:
                break
    return False


def _assuming(program: Program, condition: Term) -> Program:
    assumed = Obligation((), condition, "defined", _ASSUMED, "an assumption does not hold", ())
    return replace(program, obligations=[assumed, *program.obligations])


def _with_assumptions(program: Program, options: Options) -> Program:
    for text in options.assume:
        from verif.prove.conditions import parse

        program = _assuming(program, parse(text, program.arguments))
    return program


def _iterations(program: Program) -> float:
    parts = t.walk([output.value for output in program.outputs])
    return sum(work(Loop.of(part)) for part in parts if part.op == t.LOOP and not part.free)


@contextmanager
def _without_collector() -> Iterator[None]:
    """Terms live until the check ends, so looking for garbage among them only takes time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(thresholds[0] and 1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def _for_a_while(share: float, seconds: float = t.INFINITY) -> Iterator[None]:
    """Give the block a share of the time that is left, and go on whether or not it gets anywhere."""
    with suppress(Undecided), clock.limit(min(clock.remaining() * share, seconds)):
        yield


class _Check:
    def __init__(self, before: Program, after: Program, options: Options) -> None:
        self.before, self.after, self.options = before, after, options
        self.proof = Proof(before, after, reassociate=options.reassociate, patient=False)
        self.failures: list[Failure] = []
        self.search: Search | None = None
        #: A layer that was refuted on its own.
        self.layer: Verdict | None = None
        self._reordered: bool | None = None

    def verdict(self) -> Verdict:
        if vacuous := never_defined(self.proof.premises):
            return self._vacuous(vacuous)
        try:
            verdict = self._attempt(patient=False)
            if verdict is None and self.proof.solvers.hurried and not self.layer:
                with _for_a_while(0.7):
                    self.proof = Proof(self.before, self.after, reassociate=self.options.reassociate, patient=True)
                    verdict = self._attempt(patient=True)
            for failure in self.failures if not self.layer else ():
                verdict = verdict or self._refutation(failure, patient=True)
            if verdict is None:
                clock.tick()
        except OutOfTime:
            return self._unknown("time ran out on the question")
        return verdict or self._unknown("found neither a proof nor a counterexample for")

    def _attempt(self, *, patient: bool) -> Verdict | None:
        failures = []
        for failure in islice(self.proof.failures(), _MAX_FAILURES):
            failures.append(failure)
            self.failures = failures
            if refuted := self._refutation(failure, patient=False):
                return refuted
            if self.proof.solvers.hurried and not patient:
                break
        if failures:
            return None
        standing = sorted(self.before.assumes | self.after.assumes)
        reordered = [REORDERED] * self.proof.comparison.reordering.used
        return Verdict("proved", assumes=(*self.options.assume, *standing, *reordered))

    def _refutation(self, failure: Failure, *, patient: bool) -> Verdict | None:
        from verif.prove.search.counterexamples import Search

        self.layer = self.layer or self._wrong_layer()
        if self.layer and _iterations(self.before) > _TOO_LONG:
            return None
        found = None
        with _for_a_while(0.95 if patient else 0.7, _WHOLE_MODEL if self.layer else t.INFINITY):
            self.search = self.search or Search(
                self.before, self.after, self._only_reorders, reassociate=self.options.reassociate
            )
            found = self.search.refute(failure, self.proof.premises, patient=patient)
        return found and self._refuted(*found)

    def _wrong_layer(self) -> Verdict | None:
        suspects, options = self.proof.matching.suspects, replace(self.options, infer=False, assume=())
        while suspects:
            from verif.prove.search.layers import layer

            with _for_a_while(0.3):
                sides = layer(self.before, self.after, suspects.pop(0), self.proof.premises.definitions)
                if (verdict := _Check(*sides, options).verdict()).refuted:
                    return verdict
            del suspects[_MAX_FAILURES:]
        return None

    def _refuted(self, found: "Finding", example: Counterexample) -> Verdict:
        kind, text, options = found.kind, found.text, self.options
        if kind == "value" and found.floats and not options.reassociate and self._only_reorders():
            kind, text = "reassociation", f"only the order of a float reduction changes: {text}"
        location = self.layer.location if self.layer and found.output else found.site.location
        verdict = Verdict("refuted", kind=kind, reason=f"{location or found.site.op}: {text}", location=location)
        condition = self._condition() if options.infer else None
        return replace(verdict, counterexample=example, valid_if=condition, assumes=options.assume)

    def _only_reorders(self) -> bool:
        if self._reordered is None:
            timeout = min(clock.remaining() * 0.8, _INFERENCE)
            self._reordered = proves(self.before, self.after, replace(self.options, reassociate=True, timeout=timeout))
        return self._reordered

    def _condition(self) -> str | None:
        def attempt(condition: Term) -> list[Doubt] | None:
            proof = Proof(_assuming(self.before, condition), self.after, reassociate=self.options.reassociate)
            if never_defined(proof.premises):
                return []
            return next((failure.doubts for failure in proof.failures()), None)

        if self.search and (self.search.places.sizes or self.search.places.integers):
            from verif.prove.search.weakest import weakest

            with _for_a_while(0.5, _INFERENCE):
                facts = self.proof.premises.facts.assume(self.proof.premises.general)
                return weakest(self.before.arguments, facts, self.failures[0].doubts, attempt)
        return None

    def _vacuous(self, obligation: Obligation) -> Verdict:
        plain = replace(self.before, obligations=[each for each in self.before.obligations if each.site != _ASSUMED])
        if self.options.assume and not never_defined(Proof(plain, self.after).premises):
            assumed = " and ".join(self.options.assume)
            raise InputError(f"--assume {assumed!r}: no input on which BEFORE is defined satisfies it")
        fault = obligation.fault.format(*[term.param if term.op == t.CONST else "?" for term in obligation.shown])
        reason = f"{obligation.site}: BEFORE is defined on no input, so there is nothing to prove: {fault}"
        return Verdict("unknown", reason=reason, location=obligation.site.location)

    def _unknown(self, what: str) -> Verdict:
        if self.layer:
            reason = f"this layer is wrong, though no input was found that shows it in the whole: {self.layer.reason}"
            return replace(self.layer, verdict="unknown", reason=reason, kind=None)
        site, question = self.failures[0][:2] if self.failures else (self.proof.site, self.proof.question)
        reason = f"{site}: {what} {question}"
        if unmodelled := [*self.after.opaque, *self.before.opaque]:
            reason += f"; {unmodelled[0]}"
        return Verdict("unknown", reason=reason, location=site.location)
