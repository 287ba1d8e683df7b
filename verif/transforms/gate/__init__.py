"""The gate: the only code that changes a user's module, and only after the change is proved.

    def swap(op):
        return lambda: [build.op("arith.addi", [op.operands[1], op.operands[0]], [op.result.type]).result]

    change = Gate(options).replace([op], swap(op))     # raises Refused, and then nothing has changed

`Gate.replace(roots, make)` calls `make()` with MLIR's context, location and insertion point set just before the last
root, so `build`, `index` and the bindings' own builders all work in it. `make` adds ops there and nowhere else, and
changes no op that it did not add; to edit an op with regions, it edits an `ops.clone`. It returns one value for each
result of the roots, or None to decline. (For a root inside `scf.forall.in_parallel`, the insertion point is before
that terminator, and `ir.InsertionPoint(root)` is open too.)

The change is proved in a small context first, at a cost that does not depend on the size of the function, then in a
wider one, then in the whole function (see `outline`), and last against the user's source (see `origins`). Once it is
proved, uses move to the new values, and the roots are erased, with any pure ops that only they used.

`Gate.insert` adds ops and replaces none. `Gate.adopt` takes a whole module that other code has edited.

The bindings do not notice when an op is erased, and using one afterwards can crash. Whoever holds ops across a
change adds a function to `Gate.listeners`, which is called with each op, nested ones too, just before it goes.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from verif.core.errors import InputError
from verif.core.verdict import Options, Verdict
from verif.mlir.bindings import building_context, ir, walk, where
from verif.transforms import ops
from verif.transforms.gate import modules, outline, tidy, validity
from verif.transforms.gate.context import reaches
from verif.transforms.gate.origins import Origins, is_defined
from verif.transforms.gate.staging import Make, Meddling, Pending, Stage
from verif.transforms.refused import Refused


@dataclass(frozen=True)
class Change:
    """A change that was proved and made."""

    verdict: Verdict
    #: What `make` returned.
    values: list[ir.Value]
    #: The new ops, without those nested in them.
    created: list[ir.Operation]


class Gate:
    def __init__(self, options: Options | None = None) -> None:
        building_context()
        self.options = options or Options()
        self.listeners: list[Callable[[ir.Operation], None]] = []
        #: Called with old ops and the new ones that take their place, before the old ones go.
        self.followers: list[Callable[[dict[ir.Operation, ir.Operation]], None]] = []
        #: One for each change made so far.
        self.verdicts: list[Verdict] = []
        self._origins = Origins()
        #: Counts every edit, also one that needs no proof, such as dropping an unused private function.
        self._edits = 0

    def replace(self, roots: Sequence[ir.Operation], make: Make, **hints: Any) -> Change | None:
        """`swap`, for other people's code. If `make` edits an op that it did not add, all is undone, with an error.

        Seeing that takes a look at the whole module, which verif's own transforms are spared.
        """
        *_, module = ops.ancestors(roots[-1].operation)
        with self.undoing(module, lambda: None):
            try:
                return self.swap(roots, make, watched=module, **hints)
            except Meddling:
                self._edits += 1
                raise

    def swap(
        self,
        roots: Sequence[ir.Operation],
        make: Make,
        *,
        through: Sequence[ir.Operation] = (),
        thorough: bool = True,
        twins: dict[ir.Operation, ir.Operation] | None = None,
        watched: ir.Operation | None = None,
    ) -> Change | None:
        """Replaces `roots`, which lie in one block in this order, by what `make` builds. None if `make` declines.

        `through` names producers that the rewrite looked into; it only saves the gate a wider attempt. Unless
        `thorough`, a change that fails in its local contexts is refused without a look at the whole function.
        `make` may fill `twins` with the copy of each old op that lives on, so that handles can follow.
        """
        roots = [root.operation for root in roots]
        return self._change(Stage(roots[-1], watched), roots, make, [op.operation for op in through], thorough, twins)

    def insert(self, before: ir.Operation, make: Make) -> Change | None:
        """Adds ops that compute the values `make` returns, once they are proved to be defined and to have no effect."""
        return self._change(Stage(before.operation), [], make, [], True, None)

    def adopt(self, module: ir.Operation, candidate: ir.Operation, twins: dict[ir.Operation, ir.Operation]) -> None:
        """Gives `module` the content of `candidate`, a separate module, once each function that differs is proved.

        `twins` gains the counterparts of the ops in unchanged functions.
        """
        verdicts, changed = [], modules.changed_functions(module, candidate, twins)
        for before, after in changed:
            self._origins.save(before)
            verdicts.append(self._prove_whole(before, before, after))
            if not verdicts[-1].proved:
                raise Refused(verdicts[-1])
        for before, _ in changed:
            self._origins.mark_changed(before)
        self.verdicts += verdicts
        self._take_content(module, candidate, twins)

    @contextmanager
    def undoing(self, module: ir.Operation, undone: Callable[[], None]) -> Iterator[ir.Operation]:
        """Gives a copy of `module`. If the block raises after a change, its ops move back in, and `undone` runs."""
        copy, count, edits = module.clone(ip=False).operation, len(self.verdicts), self._edits
        try:
            yield copy
        except BaseException:
            if self._edits > edits:
                del self.verdicts[count:]
                self._take_content(module, copy, {})
                undone()
            raise

    def _take_content(
        self, module: ir.Operation, candidate: ir.Operation, twins: dict[ir.Operation, ir.Operation]
    ) -> None:
        self._edits += 1
        self._origins.carry_over(module, twins)
        self._follow(twins)
        for op in ops.listed(ops.body(module)):
            self._erase(op)
        for op in ops.listed(ops.body(candidate)):
            ops.body(module).append(op)

    def prove(self, before: ir.Operation, after: ir.Operation, local: bool = False) -> Verdict:
        from verif.prove.refinement import check_functions

        # Assumptions and conditions speak of the arguments of the user's function.
        options = replace(self.options, assume=(), infer=False) if local else self.options
        return replace(check_functions(before, after, options), function=before.attributes["sym_name"].value)

    def _prove_whole(self, function: ir.Operation, before: ir.Operation, after: ir.Operation) -> Verdict:
        verdict = self.prove(before, after)
        if verdict.counterexample is not None:
            with self._origins.beside(function) as origin:
                if origin is not None and not is_defined(origin, verdict.counterexample.inputs, self.options.timeout):
                    again = self.prove(origin, after)
                    return verdict if again.unknown else again
        return verdict

    def _follow(self, twins: dict[ir.Operation, ir.Operation]) -> None:
        for follower in self.followers:
            follower(twins)

    def _erase(self, root: ir.Operation) -> None:
        for op in walk(root) if self.listeners else ():
            for listener in self.listeners:
                listener(op)
        root.erase()

    def _change(
        self,
        stage: Stage,
        roots: list[ir.Operation],
        make: Make,
        through: list[ir.Operation],
        thorough: bool,
        twins: dict[ir.Operation, ir.Operation] | None,
    ) -> Change | None:
        anchor = stage.anchor
        function = ops.enclosing(anchor, "func.func")
        if function is None:
            raise InputError(f"{ops.describe(anchor)} is not inside a func.func")
        self._origins.save(function)
        with anchor.context, anchor.location:
            with stage:
                values = stage.run(make)
                if values is None:
                    return None
                results = [result for root in roots for result in root.results]
                pending = Pending(anchor, roots, stage.created, dict(zip(results, values)), through)
                if fault := validity.fault(pending, values):
                    reason = f"{ops.describe(anchor)}: the rewrite built invalid IR: {fault}"
                    raise Refused(Verdict("unknown", reason=reason, location=where(anchor.location)))
                verdict = self._judge(pending, function, thorough)
                if not verdict.proved:
                    raise Refused(verdict)
                stage.keep = True
            if twins:
                alive = {op for outer in pending.created for op in walk(outer)}
                self._follow({old: new for old, new in twins.items() if new in alive})
            self._commit(pending)
        self._origins.mark_changed(function)
        self.verdicts.append(verdict)
        return Change(verdict, values, list(pending.created))

    def _judge(self, pending: Pending, function: ir.Operation, thorough: bool) -> Verdict:
        local, asked = None, None
        for reach in reaches(pending):
            with outline.local(pending, function, reach) as pair:
                if not pair:
                    break
                size = len(ops.body(pair[0]).operations)
                if size != asked:
                    asked, local = size, self.prove(pair[0], pair[1], local=True)
            if local and local.proved:
                return local
        if local is None or thorough or self.options.assume:
            with outline.whole(pending, function) as (before, after):
                verdict = self._prove_whole(function, before, after)
            if not (verdict.unknown and local and local.refuted):
                return verdict
        # The input that refutes the outlined pair may never reach this place, so it is no counterexample.
        if local.refuted:
            reason = f"{local.reason}, for some operands, which may or may not occur here"
            return replace(local, verdict="unknown", reason=reason, counterexample=None)
        return local

    def _commit(self, pending: Pending) -> None:
        self._edits += 1
        feeding = [ops.producer(value) for value in ops.free_values(pending.roots)]
        for old, new in pending.replacements.items():
            old.replace_all_uses_with(new)
        for root in reversed(pending.roots):
            self._erase(root)
        # Dropping an unused pure op can only make a program more defined.
        spared = {ops.producer(value) for value in pending.replacements.values()}
        candidates = dict.fromkeys(feeding)
        while candidates:
            op, _ = candidates.popitem()
            if op is not None and op not in spared and tidy.is_dead(op):
                candidates.update(dict.fromkeys(ops.producer(value) for value in ops.free_values([op])))
                self._erase(op)
