"""Arrays: a shape and a function from index to term. Nothing here grows with the number of elements."""

from collections.abc import Callable, Iterable, Sequence

from verif.core import terms as t
from verif.core.logic import all_equal, both, ite, negate
from verif.core.rewriting import substitute
from verif.core.sorts import Sort
from verif.core.stores import latest_store
from verif.core.terms import FALSE, TRUE, Term

Index = Sequence[Term]


def function(variables: t.Terms, shape: t.Terms, body: Term, sort: Sort) -> Term:
    """The array whose element at `variables` is `body`."""
    # A widened integer is the same term, but a widened array can be given elements that the narrow one cannot hold.
    alike = body.op == t.READ and body.sort is sort and body.args[0].shape == shape
    if alike and not body.args[0].free & t.mask_of(variables):
        pairs = zip(body.args[1:], variables, shape)
        if all(position is var or (position is t.ZERO and size is t.ONE) for position, var, size in pairs):
            return body.args[0]
    args = (*variables, *shape, body)
    return t.make(t.LAMBDA, args, None, sort, shape=shape, risky=body.risky, binds=t.mask_of(variables))


def tabulate(shape: t.Terms, sort: Sort, element: Callable[[t.Terms], Term], sources: Iterable[Term] = ()) -> Term:
    """The array of `element(index)`. `sources` are all the terms with free variables that it is built from."""
    names = t.unused_names(t.free_in(shape) | t.free_in(sources))
    variables = tuple([t.counter(next(names), size) for size in shape])
    return function(variables, shape, element(positions(variables, shape)), sort)


def positions(variables: t.Terms, shape: t.Terms) -> t.Terms:
    return tuple([t.ZERO if size is t.ONE else var for var, size in zip(variables, shape)])


def splat(value: Term, shape: t.Terms, sort: Sort) -> Term:
    return tabulate(shape, sort, lambda _: value, [value])


def choose(condition: Term, then: Term, otherwise: Term) -> Term:
    """A choice between two arrays."""
    if condition.op == t.CONST or then is otherwise:
        return otherwise if condition is FALSE else then
    for taken, changed, kept in ((condition, then, otherwise), (negate(condition), otherwise, then)):
        if changed.op == t.STORE and changed.args[0] is kept:
            _, guard, value, *index = changed.args
            return store(kept, index, value, both(taken, guard))
    shape = tuple([ite(condition, a, b) for a, b in zip(then.dims, otherwise.dims)])
    return tabulate(
        shape, then.sort, lambda at: ite(condition, read(then, at), read(otherwise, at)), [condition, then, otherwise]
    )


def store(array: Term, index: Index, value: Term, guard: Term = TRUE) -> Term:
    """`array` with `value` at `index`, if `guard` holds."""
    if guard is FALSE:
        return array
    if guard is TRUE and all(size is t.ONE for size in array.dims) and all(at is t.ZERO for at in index):
        return splat(value, array.dims, array.sort)
    risky = array.risky or value.risky
    return t.make(t.STORE, (array, guard, value, *index), None, array.sort, shape=array.shape, risky=risky)


def read(array: Term, index: Index) -> Term:
    """An element. Views and constants are seen through; computed arrays stay named, so that work is shared."""
    while (array := latest_store(array, index)).op == t.STORE:
        base, guard, value, *at = array.args
        hit = both(guard, all_equal(at, index))
        if hit is TRUE:
            return value
        if hit is not FALSE:
            break
        array = base
    if array.op == t.LAMBDA:
        body = array.args[-1]
        if not index or not body.data or body.op in (t.READ, t.CONST, t.POISON, t.SYMBOL):
            return open_element(array, index)
    if array.op == t.CONST and all(position.op == t.CONST for position in index):
        return array.param.element([position.param for position in index])
    return t.make(t.READ, (array, *index), None, array.sort, risky=array.risky)


def open_element(array: Term, index: Index) -> Term:
    """An element of a LAMBDA or a STORE, by its definition."""
    if array.op == t.LAMBDA:
        return substitute(array.args[-1], array.args[: len(index)], index)
    base, guard, value, *at = array.args
    return ite(both(guard, all_equal(at, index)), value, read(base, index))


def reads_of(roots: Iterable[Term], mask: int) -> list[Term] | None:
    """The reads of the array variables in `mask`, or None if one is used in any other way, or under a binder."""
    found = []
    for term in t.walk(roots, lambda term: term.free & mask and not (term.op == t.READ and term.args[0].op == t.VAR)):
        if not term.free & mask:
            continue
        if term.shape is not None or term.binds or (term.op == t.READ and t.free_in(term.args[1:]) & mask):
            return None
        if term.op == t.READ:
            found.append(term)
    return found


@t.rebuilds(t.LAMBDA)
def _function(term: Term, args: t.Terms) -> Term:
    rank = len(args) // 2
    return function(args[:rank], args[rank:-1], args[-1], term.sort)


t.rebuilds(t.STORE)(lambda term, args: store(args[0], args[3:], args[2], args[1]))
t.rebuilds(t.READ)(lambda term, args: read(args[0], args[1:]))
