"""One layer of a large program, and its counterpart, as two small programs of their own."""

from verif.core import terms as t
from verif.core.program import Argument, Output, Program, Site
from verif.core.rewriting import replace_everywhere
from verif.core.terms import Term
from verif.prove.normal.definitions import Definitions
from verif.prove.values.matching import reshaped


def layer(
    before: Program, after: Program, arrays: tuple[Term, Term], definitions: Definitions
) -> tuple[Program, Program]:
    """The arrays that were proved equal on the way to these two become arguments."""
    arguments = list(before.arguments)
    symbols: dict[Term, Term] = {}

    def argument(array: Term) -> Term:
        [name] = [part for part in t.walk([definitions.cuts[array]]) if part in definitions.meanings]
        if name not in symbols:
            symbols[name] = t.symbol(f"layer{len(symbols)}", name.sort, name.dims)
            site = before.origins.get(definitions.meanings[name])
            arguments.append(Argument(f"the result of {site}" if site else "an earlier result", symbols[name]))
        return reshaped(symbols[name], array.dims)

    def is_given(array: Term) -> bool:
        return array in definitions.cuts and array not in arrays and all(size.op == t.CONST for size in array.dims)

    sources = {array: argument(array) for array in t.walk(arrays, lambda part: not is_given(part)) if is_given(array)}
    mine, theirs = replace_everywhere(arrays, sources)
    theirs = reshaped(theirs, mine.dims)
    given = [each for each in before.obligations if not t.free_in(each.terms) and not each.condition.data]
    used = mine.leaves | theirs.leaves
    for each in given:
        used |= each.condition.leaves
    arguments = [each for each in arguments if each.value.leaves & used]
    site = after.origins.get(arrays[1], Site("", ""))
    return Program(arguments, [Output("its result", mine, site)], given), Program(
        arguments, [Output("its result", theirs, site)]
    )
