"""Each rewrite applies to its program; with a slip put into its code, it is skipped and changes nothing."""

import pytest
from patterns.kit import function, rewritten

from verif.transforms import build
from verif.transforms.patterns import as_constant, indices, views
from verif.transforms.patterns.named import REWRITES
from verif.transforms.schedule import Schedule

ARGUMENTS = "%t: tensor<6x4xi32>, %u: tensor<24xi32>, %v: vector<2xi32>, %i: index, %j: index, %n: index"
FLAT = "%c = tensor.collapse_shape %t [[0, 1]] : tensor<6x4xi32> into tensor<24xi32>\n"
ROW = "%s = tensor.extract_slice %t[2, 0] [1, 4] [1, 1] : tensor<6x4xi32> to tensor<4xi32>\n"
PART = "%s = tensor.extract_slice %u[3] [8] [1] : tensor<24xi32> to tensor<8xi32>\n"
STITCHED = FLAT + "%r = tensor.extract_slice %c[5] [4] [2] : tensor<24xi32> to tensor<4xi32>", "tensor<4xi32>"
READ = (
    (
        PART + "%z = arith.constant 0 : i32\n"
        "%r = vector.transfer_read %s[%i], %z {in_bounds = [true]} : tensor<8xi32>, vector<2xi32>"
    ),
    "vector<2xi32>",
)
DIGITS = "%d:3 = affine.delinearize_index %i into (3, 5) : index, index, index\n"

FROM_ZERO = indices, "position", lambda right, taken, at: right(taken._replace(offset=0), at)
AT_THE_ORIGIN = (
    build,
    "extract_slice",
    lambda right, source, part, *rest: right(
        source, build.Slice([0] * len(part.sizes), part.sizes, part.strides), *rest
    ),
)

#: A body that computes `%r`, its type, and a slip: a module, a function of it, and what runs in its place.
CASES = {
    "slice-through-collapse": (*STITCHED, FROM_ZERO),
    "slice-through-collapse-forall": (*STITCHED, FROM_ZERO),
    "fold-index-ops": (
        DIGITS + "%r = affine.linearize_index [%d#1, %d#2] by (5) : index",
        "index",
        (indices, "merge_digits", lambda right, *given: [base + 1 for base in right(*given)]),
    ),
    "expand-index-ops": (
        "%r = affine.linearize_index [%i, %j] by (%n) : index",
        "index",
        (indices, "linearize", lambda right, digits, basis: right(digits[::-1], basis)),
    ),
    "fold-subset-ops": (*READ, FROM_ZERO),
    "fold-subset-into-transfers": (*READ, FROM_ZERO),
    "merge-slices": (
        PART + "%r = tensor.extract_slice %s[1] [3] [2] : tensor<8xi32> to tensor<3xi32>",
        "tensor<3xi32>",
        (indices, "compose", lambda right, outer, inner: inner),
    ),
    "bubble-up-slice": (
        FLAT + "%r = tensor.extract_slice %c[8] [8] [1] : tensor<24xi32> to tensor<8xi32>",
        "tensor<8xi32>",
        AT_THE_ORIGIN,
    ),
    "drop-rank-expansion": (
        ROW + "%e = tensor.empty() : tensor<1x4xi32>\n"
        "%r = tensor.insert_slice %s into %e[0, 0] [1, 4] [1, 1] : tensor<4xi32> into tensor<1x4xi32>",
        "tensor<1x4xi32>",
        AT_THE_ORIGIN,
    ),
    "fold-reshapes": (
        ROW + "%r = tensor.expand_shape %s [[0, 1]] output_shape [1, 4] : tensor<4xi32> into tensor<1x4xi32>",
        "tensor<1x4xi32>",
        AT_THE_ORIGIN,
    ),
    "bubble-up-expand": (
        FLAT + "%r = tensor.expand_shape %c [[0, 1]] output_shape [6, 4] : tensor<24xi32> into tensor<6x4xi32>",
        "tensor<6x4xi32>",
        (views, "expand", lambda right, source, lengths, sizes: build.empty(sizes, source.type)),
    ),
    "fold-empty": (
        "%e = tensor.empty(%n) : tensor<?xi32>\n"
        "%r = tensor.extract_slice %e[%i] [%j] [1] : tensor<?xi32> to tensor<?xi32>",
        "tensor<?xi32>",
        (build, "empty", lambda right, sizes, like: right([size + 1 for size in sizes], like)),
    ),
    "decompose-concat": (
        PART + "%r = tensor.concat dim(0) %s, %u : (tensor<8xi32>, tensor<24xi32>) -> tensor<32xi32>",
        "tensor<32xi32>",
        (indices, "concat_offsets", lambda right, sizes: right(sizes[::-1])[:1] * len(sizes) + [sum(sizes)]),
    ),
    "as-constant": (
        "%k = arith.constant dense<[1, 2]> : tensor<2xi32>\n%z = arith.constant 9 : i32\n"
        "%r = tensor.pad %k low[1] high[2] { ^bb0(%x: index): tensor.yield %z : i32 } : tensor<2xi32> to tensor<5xi32>",
        "tensor<5xi32>",
        (as_constant, "_padded", lambda right, op, data, fill, low, high: right(op, data, fill, high, low)),
    ),
}


@pytest.mark.parametrize("name", REWRITES)
def test_the_gate_stops_a_slip(name, monkeypatch):
    body, kind, (module, attribute, slip) = CASES[name]
    text, right = function(ARGUMENTS, body, r=kind), getattr(module, attribute)
    assert rewritten(text, name).verdicts
    monkeypatch.setattr(module, attribute, lambda *given: slip(right, *given))
    schedule = rewritten(text, name)
    assert (str(schedule), schedule.verdicts) == (str(Schedule(text)), [])
    assert ["for some operands" in verdict.reason for verdict in schedule.skipped] == [True]
