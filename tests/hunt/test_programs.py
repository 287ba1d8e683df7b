"""The generators make programs that are valid, defined and varied."""

from random import Random

import pytest

from verif.core.errors import InputError, Undecided
from verif.core.execution import run
from verif.hunt import passes
from verif.hunt.programs import FAMILIES, aimed_at, generate
from verif.mlir.functions import translate
from verif.mlir.source import functions, parse


def defined(sketch):
    try:
        program = translate(functions(parse(str(sketch)))["f"])
        return not run(program, [sketch.example[name] for name in sketch.arguments]).undefined
    except (InputError, Undecided):
        return False


@pytest.mark.parametrize("family", FAMILIES)
def test_most_programs_are_valid_and_defined_on_their_example(family):
    sketches = [generate(family, Random(seed)) for seed in range(60)]
    assert len(set(map(str, sketches))) > 55
    # `arith` divides by its edge values, zero among them.
    assert sum(map(defined, sketches)) >= (45 if family == "arith" else 55)


def test_a_seed_fixes_the_program():
    assert all(str(generate(family, Random(7))) == str(generate(family, Random(7))) for family in FAMILIES)


def test_sizes_and_bounds_are_also_zero_negative_and_open():
    text = "".join(str(generate(family, Random(seed))) for family in ("affine", "linalg") for seed in range(150))
    assert all(part in text for part in ("<0x", "<?x", "= -2 to", "step 3", "* -1", " mod ", " floordiv "))


def test_families_follow_the_names_of_the_passes():
    assert aimed_at(["affine-loop-tile"]) == ["affine"]
    assert aimed_at(["linalg-fuse-elementwise-ops", "canonicalize"]) == ["linalg"]
    assert aimed_at(["my-own-pass"]) == sorted(FAMILIES)


def test_a_pipeline_is_named_by_its_passes():
    assert passes.name_of("--affine-loop-tile=tile-size=2") == "affine-loop-tile"
    assert passes.name_of("--pass-pipeline=builtin.module(func.func(a{x={1,2}}, b), c)") == "a,b,c"


def test_choices_in_flags_are_settled_and_other_braces_kept():
    assert {passes.settled("p{size={2|3}}", Random(seed)) for seed in range(20)} == {"p{size=2}", "p{size=3}"}
