"""The verdict on one pair of functions: prove it, or else refute it, or else say what stayed open."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

from verif.core import clock
from verif.core import terms as t
from verif.core.errors import OutOfTime, Undecided
from verif.core.program import Program
from verif.core.verdict import Counterexample, Options, Verdict
from verif.mlir.bindings import ir
from verif.mlir.functions import translate
from verif.prove.premises import never_defined
from verif.prove.proof import Failure, Proof, premises_of
from verif.prove.search.counterexamples import Search
from verif.prove.search.replay import Finding

REORDERED = "float sums and products may be reordered"

#: One open question seldom explains another, so a few are enough to look for a fault in.
_MAX_FAILURES = 4


def check_functions(before: ir.Operation, after: ir.Operation, options: Options) -> Verdict:
    t.forget()
    try:
        with clock.limit(options.timeout), clock.deep():
            return _Check(translate(before), translate(after), options).verdict()
    except Undecided as error:
        return Verdict("unknown", reason=str(error))


def proves(before: Program, after: Program, options: Options) -> bool:
    """By proof alone: no input is ever run."""
    with clock.limit(options.timeout), suppress(Undecided), clock.deep():
        return _Check(before, after, options).is_proved()
    return False


@contextmanager
def _share_of_time(share: float) -> Iterator[None]:
    with suppress(OutOfTime), clock.limit(clock.remaining() * share):
        yield


class _Check:
    def __init__(self, before: Program, after: Program, options: Options) -> None:
        self.before, self.after, self.options = before, after, options
        self.premises = premises_of(before, after)

    def _proof(self, *, patient: bool, reassociate: bool = False) -> Proof:
        reassociate = reassociate or self.options.reassociate
        return Proof(self.before, self.after, self.premises, reassociate=reassociate, patient=patient)

    def is_proved(self, *, reassociate: bool = False) -> bool:
        for patient in (False, True):
            proof = self._proof(patient=patient, reassociate=reassociate)
            if next(proof.failures(), None) is None:
                return True
            if reassociate or not proof.goals.hurried:
                break
        return False

    def verdict(self) -> Verdict:
        if vacuous := never_defined(self.premises):
            reason = f"{vacuous.site}: BEFORE is defined on no input, so there is nothing to prove"
            return Verdict(
                "unknown",
                reason=f"{reason}: {vacuous.fault.format(*map(repr, vacuous.shown))}",
                location=vacuous.site.location,
            )
        search = None
        for patient in (False, True):
            proof, failures = self._proof(patient=patient), []
            try:
                for failure in islice(proof.failures(), _MAX_FAILURES):
                    failures.append(failure)
                    search = search or Search(
                        self.before, self.after, self.premises, reassociate=self.options.reassociate
                    )
                    found = None
                    with _share_of_time(0.9 if patient else 0.7):
                        found = search.refute(failure, patient=patient)
                    if found:
                        return self._refuted(*found)
                    if proof.goals.hurried and not patient:
                        break
            except OutOfTime:
                failure = failures[0] if failures else Failure("output", proof.site, proof.question, [])
                return self._unknown(failure, "time ran out on the question")
            if not failures:
                return self._proved(proof)
        return self._unknown(failures[0], "found neither a proof nor a counterexample for")

    def _proved(self, proof: Proof) -> Verdict:
        assumes = sorted(self.before.assumes | self.after.assumes) + [REORDERED] * proof.comparison.reordering.used
        return Verdict("proved", assumes=tuple(assumes))

    def _refuted(self, found: Finding, example: Counterexample) -> Verdict:
        kind, text = found.kind, found.text
        if kind == "value" and found.floats and not self.options.reassociate:
            with _share_of_time(0.8):
                if self.is_proved(reassociate=True):
                    kind, text = "reassociation", f"only the order of a float reduction changes: {text}"
        reason = f"{found.site.location or found.site.op}: {text}"
        return Verdict("refuted", kind=kind, reason=reason, location=found.site.location, counterexample=example)

    def _unknown(self, failure: Failure, what: str) -> Verdict:
        reason = f"{failure.site}: {what} {failure.question}"
        if unmodelled := [*self.after.opaque, *self.before.opaque]:
            reason += f"; {unmodelled[0]}"
        return Verdict("unknown", reason=reason, location=failure.site.location)
