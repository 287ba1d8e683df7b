"""What a verdict says, beyond proved or not."""

import re
from unittest.mock import patch

import pytest
from prove.pairs import PAIRS, programs, verdict

import verif
from verif.core import clock
from verif.core.errors import InputError
from verif.core.verdict import Options
from verif.prove.arithmetic.facts import Facts
from verif.prove.refinement import REORDERED, proves


def pair(signature, before, after):
    return f"func.func @src{signature} {{\n{before}\n}}\nfunc.func @tgt{signature} {{\n{after}\n}}\n"


def line_of(text, found):
    return text.splitlines()[int(found.location.split(":")[1]) - 1]


@pytest.mark.parametrize(
    ("name", "kind", "op"),
    [
        ("minus zero is neutral, plus zero", "value", "arith.addf"),
        ("a slice has its size, the whole", "shape", "%s = tensor.extract_slice"),
        ("a branch gives its facts only inside, hoisted", "undefined", "tensor.extract"),
        ("poison may be replaced by a value, a new promise", "undefined", "arith.subi"),
        ("unspecified contents may be replaced, the reverse", "uninitialised", "tensor.empty"),
        ("tiles of a forall do not overlap, they do", "race", "parallel_insert_slice"),
        ("effects keep their order, swapped", "effect", "call"),
        ("floats keep their order otherwise, backwards", "reassociation", "scf.for"),
    ],
)
def test_a_refutation_has_its_kind_and_its_line(name, kind, op):
    found = verdict(PAIRS[name].text)
    assert (found.verdict, found.kind) == ("refuted", kind)
    assert op in line_of(PAIRS[name].text, found)


def test_a_proof_says_that_it_reordered_floats_only_if_it_did():
    assert REORDERED in verdict(PAIRS["floats may be summed in any order if asked"].text, reassociate=True).assumes
    assert REORDERED not in verdict(PAIRS["minus zero is neutral"].text, reassociate=True).assumes


def test_a_fault_at_one_size_in_thousands_is_found():
    size = "%c0 = arith.constant 0 : index\n%n = tensor.dim %a, %c0 : tensor<?xf32>\n"
    skipping = (
        "%k = arith.constant 4097 : index\n%is = arith.cmpi eq, %n, %k : index\n%r = arith.select %is, %c0, %n : index"
    )
    text = pair("(%a: tensor<?xf32>) -> index", size + "return %n : index", size + skipping + "\nreturn %r : index")
    found = verdict(text, infer=True)
    assert found.counterexample.inputs == [[4097]]
    assert verdict(text, assume=(found.valid_if,)).proved


@pytest.mark.parametrize(
    "name",
    [
        "a digit is at least 0 and below its base, it may be negative",
        "each element is written by one tile, the last tile is missing",
        "the last iteration alone counts, even if there is none",
        "a loop gives its facts only if it runs, though it does not run",
    ],
)
def test_a_rewrite_is_proved_where_its_valid_if_holds_and_only_there(name):
    text = PAIRS[name].text
    condition = verdict(text, infer=True).valid_if
    assumed = verdict(text, assume=(condition,))
    assert assumed.proved and condition in assumed.assumes
    assert verdict(text, assume=(f"not ({condition})",)).refuted


def test_a_counterexample_keeps_to_what_is_assumed():
    text = PAIRS["the last iteration alone counts, even if there is none"].text
    found = verdict(text, assume=("%n <= -7", "%x mod 5 == 3"))
    n, x = found.counterexample.inputs
    assert n <= -7 and x % 5 == 3


def test_an_assumption_that_nothing_satisfies_is_an_error():
    with pytest.raises(InputError, match="no input on which BEFORE is defined satisfies it"):
        verif.check(PAIRS["a slice has its size, the whole"].text, assume="%n > dim(%a, 0)")


@pytest.mark.parametrize(
    ("undefined", "op"),
    [
        ("%z = arith.constant 0 : i32\n%q = arith.divsi %x, %z : i32", "arith.divsi"),
        ("affine.for %i = 0 to 5 {\n%e = affine.load %a[%i] : memref<4xi32>\n}", "affine.load"),
        (
            "%k = arith.constant 3 : index\naffine.for %i = 0 to 9 {\n%ok = arith.cmpi ne, %i, %k : index\n"
            'cf.assert %ok, "three"\n}',
            "cf.assert",
        ),
    ],
)
def test_nothing_is_proved_of_a_program_that_is_never_defined(undefined, op):
    text = pair("(%x: i32, %a: memref<4xi32>) -> i32", undefined + "\nreturn %x : i32", "return %x : i32")
    found = verdict(text)
    assert found.unknown and "defined on no input" in found.reason
    assert op in line_of(text, found)


def test_a_time_out_names_the_op_and_the_question():
    text = PAIRS["a branch gives its facts only inside, hoisted"].text

    def run_out(question):
        if "tensor.extract" in question:
            clock._deadline = 0

    with clock.overheard(run_out):
        found = verdict(text)
    assert found.unknown
    assert re.search(r"tensor\.extract: time ran out on the question whether .* outside a dimension", found.reason)
    assert "tensor.extract" in line_of(text, found)


def _matmul(size):
    whole, tile, step = f"tensor<{size}x{size}xf32>", f"tensor<4x{size}xf32>", f"[%i, 0] [4, {size}] [1, 1]"
    before = f"%r = linalg.matmul ins(%a, %b : {whole}, {whole}) outs(%c : {whole}) -> {whole}\nreturn %r : {whole}"
    after = f"""%r = affine.for %i = 0 to {size} step 4 iter_args(%t = %c) -> {whole} {{
        %x = tensor.extract_slice %a{step} : {whole} to {tile}
        %y = tensor.extract_slice %t{step} : {whole} to {tile}
        %z = linalg.matmul ins(%x, %b : {tile}, {whole}) outs(%y : {tile}) -> {tile}
        %u = tensor.insert_slice %z into %t{step} : {tile} into {whole}
        affine.yield %u : {whole}
    }}
    return %r : {whole}"""
    return pair(f"(%a: {whole}, %b: {whole}, %c: {whole}) -> {whole}", before, after)


def _questions(text):
    with patch.object(Facts, "_proves", autospec=True, side_effect=Facts._proves) as asked:
        assert proves(*programs(text), Options())
    return asked.call_count


def test_a_large_program_asks_as_many_questions_as_a_small_one():
    assert _questions(model(3, 4096)) == _questions(model(3, 8))
    assert _questions(_matmul(1 << 20)) == _questions(_matmul(4096)) > 0


def model(layers, size, slip=None):
    """Dense layers. AFTER transposes the weights, and swaps the operands of a division in layer `slip`."""
    matrix = f"tensor<{size}x{size}xf32>"
    maps = ", ".join(f"affine_map<(i, j, k) -> ({index})>" for index in ("i, k", "j, k", "i, j"))

    def body(after):
        lines = []
        for n in range(layers):
            operands = f"%w, %m{n}" if after and n == slip else f"%m{n}, %w"
            product = f"linalg.matmul ins(%x{n}, %w"
            if after:
                lines += [f"%t{n} = linalg.transpose ins(%w : {matrix}) outs(%b : {matrix}) permutation = [1, 0]"]
                product = f"linalg.matmul indexing_maps = [{maps}] ins(%x{n}, %t{n}"
            lines += [f"%m{n} = {product} : {matrix}, {matrix}) outs(%b : {matrix}) -> {matrix}"]
            lines += [f"%x{n + 1} = arith.divf {operands} : {matrix}"]
        return "\n".join([*lines, f"return %x{layers} : {matrix}"])

    return pair(f"(%x0: {matrix}, %w: {matrix}, %b: {matrix}) -> {matrix}", body(False), body(True))


def test_a_large_model_is_proved_layer_by_layer():
    assert verdict(model(30, 4096)).proved


def test_the_wrong_layer_of_a_large_model_is_named():
    text = model(30, 1024, slip=17)
    found = verdict(text)
    assert not found.proved
    assert "%x18 = arith.divf %w" in line_of(text, found)


def test_an_unknown_op_in_a_parallel_loop_excuses_no_other_race():
    start = """%c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    scf.parallel (%i) = (%c0) to (%n) step (%c1) { "some.op"(%i) : (index) -> () }
    """
    stores = "{ memref.store %i, %out[] : memref<index> }\nreturn"
    in_turn = f"{start} scf.for %i = %c0 to %n step %c1 {stores}"
    racing = f"{start} scf.parallel (%i) = (%c0) to (%n) step (%c1) {stores}"
    signature = "(%n: index, %out: memref<index>)"
    assert verdict(pair(signature, in_turn, in_turn)).proved
    found = verdict(pair(signature, in_turn, racing))
    assert found.unknown and "two iterations touch the same element" in found.reason


@pytest.mark.parametrize(("chosen", "expected"), [("%big", "unknown"), ("%a", "refuted")])
def test_a_near_tie_that_fast_math_may_decide_either_way_refutes_nothing(chosen, expected):
    """a - 2 * (a / 3) is a / 3 but for rounding. `%a` is wrong whichever way that comes out."""
    big = "%big = arith.constant 100.0 : f32\n"
    before = f"""{big}%zero = arith.constant 0.0 : f32
    %three = arith.constant 3.0 : f32
    %third = arith.divf %a, %three fastmath<fast> : f32
    %twice = arith.addf %third, %third fastmath<fast> : f32
    %rest = arith.subf %a, %twice fastmath<fast> : f32
    %same = arith.cmpf oeq, %rest, %third : f32
    %r = arith.select %same, %big, %zero : f32
    return %r : f32"""
    assert verdict(pair("(%a: f32) -> f32", before, f"{big}return {chosen} : f32")).verdict == expected


def test_integers_beyond_64_bits_are_compared_and_shown_whole():
    before, after = (f"%k = arith.constant {2**100 + n} : i128\nreturn %k : i128" for n in (0, 1))
    example = verdict(pair("() -> i128", before, after)).counterexample
    assert (example.before, example.after) == (str(2**100), str(2**100 + 1))
