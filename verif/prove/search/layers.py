"""One layer of a large program, and its counterpart, as two small programs of their own."""

from verif.core import terms as t
from verif.core.program import Argument, Output, Program, Site
from verif.core.terms import Term
from verif.prove.definitions import Definitions
from verif.prove.matching import reshaped


def layer(
    before: Program, after: Program, arrays: tuple[Term, Term], definitions: Definitions
) -> tuple[Program, Program]:
    """The arrays that were proved equal on the way to these two become arguments."""
    arguments, done = list(before.arguments), dict[Term, Term]()
    symbols: dict[Term, Term] = {}

    def argument(array: Term) -> Term:
        [name] = [part for part in t.walk([definitions.cuts[array]]) if part in definitions.meanings]
        if name not in symbols:
            symbols[name] = t.symbol(f"layer{len(symbols)}", name.sort, name.dims)
            site = before.origins.get(definitions.meanings[name])
            arguments.append(Argument(f"the result of {site}" if site else "an earlier result", symbols[name]))
        return reshaped(symbols[name], array.dims)

    def detached(term: Term) -> Term:
        if term not in done:
            static = term.shape is not None and all(size.op == t.CONST for size in term.dims)
            if static and term in definitions.cuts and term not in arrays:
                done[term] = argument(term)
            else:
                done[term] = t.rebuild(term, tuple([detached(arg) for arg in term.args]))
        return done[term]

    mine = detached(arrays[0])
    theirs = reshaped(detached(arrays[1]), mine.dims)
    given = [each for each in before.obligations if not t.free_in(each.terms) and not each.condition.data]
    used = mine.leaves | theirs.leaves
    for each in given:
        used |= each.condition.leaves
    arguments = [each for each in arguments if each.value.leaves & used]
    site = after.origins.get(arrays[1], Site("", ""))
    return Program(arguments, [Output("its result", mine, site)], given), Program(
        arguments, [Output("its result", theirs, site)]
    )
