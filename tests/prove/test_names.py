"""Terms outlive one attempt at a proof, so a name that is given out again must not bring old attributes with it."""

from verif.core import terms as t
from verif.core.arrays import splat
from verif.core.poison import poison
from verif.core.scalars import number
from verif.core.sorts import INT, floating
from verif.prove.arithmetic.facts import Facts
from verif.prove.arithmetic.solvers import Solvers
from verif.prove.normal.definitions import Definitions


def test_a_symbol_has_the_bounds_that_it_was_given():
    assert t.symbol("size", INT, within=(1, 5)).lo == 1
    assert t.symbol("size", INT, within=(-3, 5)).lo == -3


def test_a_cut_may_be_poison_if_its_array_may():
    sort = floating("f32")
    arrays = [splat(element, (t.const(4),), sort) for element in (number(1, sort), poison(sort))]
    assert [Definitions(Facts(Solvers())).cut(array).risky for array in arrays] == [False, True]
