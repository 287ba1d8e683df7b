"""What is known at one place in a proof, and what follows from it."""

from collections.abc import Iterable

from verif.core import terms as t
from verif.core.integers import expand
from verif.core.logic import between, conjuncts, less, negate, within
from verif.core.rewriting import replace
from verif.core.terms import FALSE, TRUE, Term
from verif.prove.arithmetic import samples
from verif.prove.arithmetic.bounds import Bounds
from verif.prove.arithmetic.questions import Question, is_wide
from verif.prove.arithmetic.solvers import Solvers, listeners


class Facts:
    """Conditions that hold. It never changes: `assume` and `enter` give one that knows more."""

    def __init__(self, solvers: Solvers, parent: "Facts | None" = None) -> None:
        self.solvers, self.parent = solvers, parent
        self.known: dict[Term, None] = dict(parent.known) if parent else {}
        self.bounds: Bounds = Bounds(parent.bounds if parent else None)
        #: Symbols and counters that are known to equal a term, and that no fact mentions any longer.
        self.solved: dict[Term, Term] = parent.solved if parent else {}
        self.eliminated: int = parent.eliminated if parent else 0
        #: The counters in scope, outermost first, and all the names that must not be bound again.
        self.counters: t.Terms = parent.counters if parent else ()
        self.taken: int = parent.taken if parent else 0
        #: Masks of leaves. No fact links one of them with another.
        self._groups: list[int] = parent._groups if parent else []
        #: The leaves about which this knows more than its parent.
        self.news = 0
        self._points: int = parent._points if parent else samples.ALL
        self._untried: list[Term] = list(parent._untried) if parent else []
        self._children: dict[object, Facts] = {}
        self._answers: dict[Term, bool] = {}

    def assume(self, condition: Term) -> "Facts":
        if condition is TRUE or condition in self.known:
            return self
        if condition not in self._children:
            child = self._children[condition] = Facts(self.solvers, self)
            child._learn(condition)
        return self._children[condition]

    def enter(self, counter: Term, count: Term) -> "Facts":
        """The facts inside a loop. The counter's name must not be `taken`."""
        if (counter, count) not in self._children:
            assert not t.bit_of(counter) & self.taken
            child = self._children[counter, count] = Facts(self.solvers, self)
            child.counters += (counter,)
            child.taken |= t.bit_of(counter)
            child.news = t.bit_of(counter)
            child._learn(within(counter, count))
            if any(part.op == t.DIV and part.args[1].op != t.CONST for part in expand(count)[0]):
                child._learn(less(counter, count))
        return self._children[counter, count]

    def over(self, shape: Iterable[Term], avoid: int = 0) -> tuple["Facts", t.Terms]:
        """The facts at an arbitrary position in a box, and that position."""
        facts, names = self, t.unused_names(self.taken | avoid)
        position = []
        for size in shape:
            position.append(t.counter(next(names), size))
            facts = facts.enter(position[-1], size)
        return facts, tuple(position)

    def about(self, term: Term) -> "Facts":
        """The earliest facts that know as much about `term`, so that what is worked out from them is shared."""
        facts = self
        while facts.parent and not facts.news & term.leaves:
            facts = facts.parent
        return facts

    def plain(self, term: Term) -> Term:
        """`term` without the solved symbols and counters."""
        return replace(term, self.solved) if term.leaves & self.eliminated else term

    def residues(self) -> dict[Term, Term]:
        """Replacements for each `x` that is known to be `d * (x div d) + r`. They leave the quotient itself alone."""
        found: dict[Term, Term] = {}
        for zero in [fact.args[0] for fact in self.known if fact.op == t.EQ and not fact.data]:
            parts, _ = expand(zero)
            for quotient in [part for part in parts if part.op == t.DIV and abs(parts.get(part.args[0], 0)) == 1]:
                found |= {quotient: quotient, quotient.args[0]: quotient.args[0] - zero * parts[quotient.args[0]]}
        return found

    def _learn(self, condition: Term) -> None:
        self.taken |= condition.free
        pending = sorted(conjuncts(condition), key=lambda fact: fact.op == t.EQ)
        while pending:
            fact = self.plain(pending.pop())
            if fact.op == t.AND:
                pending += fact.args
            elif fact.op == t.EQ and not fact.data and (solution := self._solution(fact.args[0])):
                pending[:0] = self._eliminate(*solution)
            elif fact is not TRUE and fact not in self.known:
                self._note(fact)

    def _solution(self, zero: Term) -> tuple[Term, Term] | None:
        """The innermost counter of `zero == 0`, or else a symbol, with what it equals."""
        parts, _ = expand(zero)
        inner = [counter for counter in self.counters if t.bit_of(counter) & zero.free][-1:]
        symbols = sorted([m for m in parts if m.op == t.SYMBOL], key=lambda m: (m.lo, -m.id))
        for unknown in inner if zero.free else symbols:
            if abs(parts.get(unknown, 0)) == 1:
                value = unknown - zero * parts[unknown]
                if not value.leaves & unknown.leaves:
                    return unknown, value
        return None

    def _eliminate(self, unknown: Term, value: Term) -> list[Term]:
        """Gives the facts that have to be learnt again."""
        self._link(unknown.leaves | value.leaves)
        self.solved = {old: replace(new, {unknown: value}) for old, new in self.solved.items()} | {unknown: value}
        self.eliminated |= unknown.leaves
        stale = [fact for fact in self.known if fact.leaves & unknown.leaves]
        for fact in stale:
            del self.known[fact]
        self._points, self._untried = samples.ALL, list(self.known)
        return [*stale, *([between(unknown.lo, value, unknown.hi)] if unknown.hi < t.INFINITY else [])]

    def _note(self, fact: Term) -> None:
        self.known[fact] = None
        self.news |= -(fact is FALSE)
        self._untried.append(fact)
        if fact.op in (t.GE, t.EQ):
            self.bounds.add(fact.args[0])
        if fact.op == t.EQ:
            self.bounds.add(-fact.args[0])
        if is_limit(fact):
            self.news |= fact.leaves
        else:
            self._link(fact.leaves)

    def _link(self, leaves: int) -> None:
        group = self._linked(leaves)
        self.news |= group
        self._groups = [other for other in self._groups if not other & group] + [group]

    def _linked(self, leaves: int) -> int:
        for group in self._groups:
            if group & leaves:
                leaves |= group
        return leaves

    def are_unrelated(self, conditions: Iterable[Term]) -> bool:
        """Whether no fact links any two, so that together they say no more than each does alone."""
        seen = 0
        for condition in conditions:
            if condition.leaves & seen:
                return False
            seen |= self._linked(condition.leaves)
        return True

    @property
    def points(self) -> int:
        """The sample points at which all the facts hold."""
        while self._untried:
            self._points &= samples.holding(self._untried.pop())
        return self._points

    def decide(self, condition: Term) -> Term:
        return TRUE if self.proves(condition) else FALSE if self.proves(negate(condition)) else condition

    def proves(self, condition: Term) -> bool:
        if condition is TRUE or condition in self.known or FALSE in self.known:
            return True
        if condition is FALSE:
            return False
        facts = self.about(condition)
        answer = facts._answers.get(condition)
        if answer is None:
            answer = facts._answers[condition] = facts._proves(facts.plain(condition))
        return answer

    def _proves(self, goal: Term) -> bool:
        if goal.op == t.CONST or goal in self.known:
            return goal is not FALSE
        if listeners and self.rules_out(negate(goal)):
            # For a certificate, even easy questions go to a solver.
            return True
        if goal.op == t.GE and self.bounds.range(goal.args[0])[0] >= 0:
            return True
        if self.points & ~samples.holding(goal):
            return False
        if goal.op == t.AND:
            return all(map(self.proves, goal.args))
        return self._shows(goal) or self.rules_out(negate(goal))

    def _shows(self, goal: Term) -> bool:
        op, args, shows = goal.op, goal.args, self.bounds.shows
        if op in (t.AND, t.OR):
            return (all if op == t.AND else any)(arg in self.known or self._shows(arg) for arg in args)
        if op == t.NOT:
            return args[0].op == t.EQ and (shows(args[0].args[0] - 1) or shows(-1 - args[0].args[0]))
        return op in (t.GE, t.EQ) and shows(args[0]) and (op == t.GE or shows(-args[0]))

    def is_impossible(self) -> bool:
        return FALSE in self.known or (not self.points and self.rules_out(TRUE, everything=True))

    def rules_out(self, condition: Term, *, everything: bool = False) -> bool:
        return self.solvers.has_no_solution(self.question(condition, everything=everything))

    def question(self, condition: Term, *, everything: bool = False, wide: bool = False) -> Question:
        """`condition` together with the facts that bear on it."""
        leaves = -1 if everything else self._linked(condition.leaves)
        if wide:
            for fact in self.known:
                leaves |= fact.leaves if fact.leaves & leaves else 0
        question = Question(self.bounds.range, wide=wide)
        question.add([condition])
        relevant = [fact for fact in self.known if fact.leaves & leaves or not fact.leaves]
        question.add([fact for fact in relevant if wide or not is_limit(fact)])
        if not wide and any(map(is_wide, question.formulas)):
            return self.question(condition, everything=everything, wide=True)
        return question


@t.cached
def is_limit(fact: Term) -> bool:
    """Whether it holds of all numbers that are not near the limits of machine integers."""
    if fact.op in (t.AND, t.OR):
        return (all if fact.op == t.AND else any)(map(is_limit, fact.args))
    return fact.op == t.GE and is_wide(fact) and expand(fact.args[0])[1] > 0
