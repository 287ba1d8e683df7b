"""Generalize, decompose and make independent."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from patterns.kit import seeded
from transforms.samples import STATIC_MATMUL, assert_same, assert_stopped, count, filled, pad, pads, spelled

import verif
from verif.transforms import ops
from verif.transforms.structured import decompose, independent
from verif.transforms.structured.linalg_space import LinalgSpace

NAMED = {
    "linalg.matmul {} -> {}": ("mk", "kn", "mn"),
    "linalg.batch_reduce_matmul {} -> {}": ("bmk", "bkn", "mn"),
    "linalg.dot {} -> {}": ("k", "k", ""),
    "linalg.max {} -> {}": ("mn", "mn", "mn"),
    "linalg.map {{ arith.subi }} {}": ("m", "m", "m"),
    "linalg.reduce {{ arith.subi }} {} dimensions = [0, 2]": ("bmk", "m"),
    "linalg.transpose {} permutation = [1, 0]": ("mn", "nm"),
    "linalg.broadcast {} dimensions = [0]": ("n", "mn"),
}


def one_op(form, shapes, dynamic):
    *ins, out = types = [spelled(shape, mask) for shape, mask in zip(shapes, dynamic)]
    names = [f"%x{number}" for number in range(len(types))]
    operands = f"ins({', '.join(names[:-1])} : {', '.join(ins)}) outs({names[-1]} : {out})"
    arguments = ", ".join(map(": ".join, zip(names, types)))
    text = f"func.func @f({arguments}) -> {out} {{\n%r = {form.format(operands, out)}\nreturn %r : {out}\n}}"
    return text, [filled(shape, seed) for seed, shape in enumerate(shapes)]


def laid_out(form, layouts, sizes, hidden):
    return one_op(
        form, [[sizes[c] for c in each] for each in layouts], [[c in hidden for c in each] for each in layouts]
    )


@seeded(16)
@given(st.sampled_from(list(NAMED)), st.fixed_dictionaries(dict.fromkeys("bmnk", st.integers(1, 3))), st.text("bmnk"))
def test_generalizing_a_random_op(form, sizes, hidden):
    text, inputs = laid_out(form, NAMED[form], sizes, hidden)
    schedule = verif.Schedule(text)
    assert schedule.generalize(schedule.find(form.split()[0])).name == "linalg.generic"
    assert_same(text, schedule, inputs)


def test_gate_stops_a_generic_with_a_transposed_map(monkeypatch):
    right = LinalgSpace.generic
    monkeypatch.setattr(LinalgSpace, "generic", lambda s, values, m, dims: right(s, values, [m[0][::-1], *m[1:]], dims))
    schedule = verif.Schedule(STATIC_MATMUL)
    assert_stopped(schedule, lambda: schedule.generalize(schedule.find("linalg.matmul")))


#: Layouts, with H and W for the input, y and x for the window; then the 1-D op.
WINDOWED = {
    "conv_2d_nhwc_hwcf": ("nHWc", "yxcf", "nhwf", "conv_1d_nwc_wcf"),
    "conv_2d_nchw_fchw": ("ncHW", "fcyx", "nfhw", "conv_1d_ncw_fcw"),
    "conv_2d_nhwc_fhwc": ("nHWc", "fyxc", "nhwf", "generic"),
    "depthwise_conv_2d_nhwc_hwc": ("nHWc", "yxc", "nhwc", "depthwise_conv_1d_nwc_wc"),
    "pooling_nhwc_max_unsigned": ("nHWc", "yx", "nhwc", "pooling_nwc_max_unsigned"),
    "pooling_nchw_sum": ("ncHW", "yx", "nchw", "pooling_ncw_sum"),
}


def windowed(name, window, output, strides, hidden=""):
    sizes = dict(zip("yxhw", (*window, *output))) | {"n": 2, "c": 2, "f": 3}
    sizes |= {big: (count - 1) * step + 2 * (k - 1) + 1 for big, count, step, k in zip("HW", output, strides, window)}
    settings = f"strides = dense<{list(strides)}> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>"
    return laid_out(f"linalg.{name} {{{{{settings}}}}} {{}} -> {{}}", WINDOWED[name][:3], sizes, hidden)


@seeded(10)
@given(
    st.sampled_from(list(WINDOWED)),
    st.sampled_from([(1, 2), (3, 1), (1, 1)]),
    *[st.tuples(st.integers(1, 2), st.integers(1, 3))] * 2,
    st.text("nHWc", max_size=3),
)
def test_decomposing_a_random_window(name, window, output, strides, hidden):
    text, inputs = windowed(name, window, output, strides, hidden)
    schedule = verif.Schedule(text)
    assert schedule.decompose(schedule.find(f"linalg.{name}")).name == f"linalg.{WINDOWED[name][3]}"
    assert_same(text, schedule, inputs)


def test_a_wider_window_is_refused():
    schedule = verif.Schedule(windowed("pooling_nchw_sum", (2, 2), (1, 1), (1, 1))[0])
    with pytest.raises(verif.Refused, match="static extent 1"):
        schedule.decompose(schedule.find("linalg.pooling_nchw_sum"))


def test_gate_stops_a_decomposition_that_keeps_the_wrong_stride(monkeypatch):
    right = decompose._one_dimensional
    monkeypatch.setattr(decompose, "_one_dimensional", lambda *given, kept: right(*given, kept=1 - kept))
    schedule = verif.Schedule(windowed("pooling_nchw_sum", (1, 2), (1, 2), (1, 2))[0])
    assert_stopped(schedule, lambda: schedule.decompose(schedule.find("linalg.pooling_nchw_sum")))


@seeded(8)
@given(pads(), st.integers(0, 3))
def test_decomposing_a_random_pad(sample, p):
    schedule = verif.Schedule(sample.text)
    schedule.rewrite("decompose")
    assert (count(schedule, "tensor.pad"), count(schedule, "linalg.fill", "tensor.generate")) == (0, 1)
    assert_same(sample.text, schedule, [*sample.inputs, p])


def test_gate_stops_a_pad_that_is_inserted_at_the_wrong_end(monkeypatch):
    def swapped(pad, made, right=decompose._pad):
        pad.low = pad.high
        return right(pad, made)

    monkeypatch.setattr(decompose, "_pad", swapped)
    schedule = verif.Schedule(pad([4], [True], [1], [3]))
    assert_stopped(schedule, lambda: schedule.decompose(schedule.find("tensor.pad")))


def varying(name, size, upper, step):
    made = {
        "tensor.empty": "%e = tensor.empty(%size) : !t\n%t = linalg.fill ins(%one : i32) outs(%e : !t) -> !t",
        "tensor.pad": "%t = tensor.pad %a low[%size] high[%i] {^bb0(%j: index): tensor.yield %one : i32} : !t to !t",
    }[name]
    return f"""
    !t = tensor<?xi32>
    func.func @f(%a: !t, %sum: tensor<i32>, %p: index) -> tensor<i32> {{
      %zero = arith.constant 0 : index
      %ten = arith.constant 10 : index
      %step = arith.constant {step} : index
      %one = arith.constant 1 : i32
      %r = scf.for %i = %zero to {upper} step %step iter_args(%old = %sum) -> tensor<i32> {{
        %size = affine.min affine_map<(i)[n] -> ({size})>(%i)[{upper}]
        {made}
        %new = linalg.reduce {{ arith.subi }} ins(%t : !t) outs(%old : tensor<i32>) dimensions = [0]
        scf.yield %new : tensor<i32>
      }}
      return %r : tensor<i32>
    }}"""


@seeded(10)
@given(
    st.sampled_from(["tensor.empty", "tensor.pad"]),
    st.sampled_from(["4, n - i", "n - i", "2 * i + 1", "i floordiv 2", "i mod 3"]),
    st.sampled_from(["%p", "%ten"]),
    st.integers(1, 4),
    st.integers(0, 6),
)
def test_making_a_random_op_independent(name, size, upper, step, p):
    schedule = verif.Schedule(text := varying(name, size, upper, step))
    assert schedule.make_independent(schedule.find(name)).name == "tensor.extract_slice"
    stack, counter = list(schedule.find(name).op.operands), ops.body(schedule.find("scf.for").op).arguments[0]
    while stack:
        value = stack.pop()
        assert value != counter
        stack += source.operands if (source := ops.producer(value)) else []
    assert_same(text, schedule, [filled([3]), filled([]), p])


def test_constant_bounds_give_a_static_size():
    schedule = verif.Schedule(varying("tensor.empty", "i + 1", "%ten", 4))
    schedule.make_independent(schedule.find("tensor.empty"))
    assert schedule.find("tensor.empty").op.result.type.shape == [9]


def test_a_size_that_is_not_affine_is_refused():
    schedule = verif.Schedule(varying("tensor.empty", "i * n", "%p", 1))
    with pytest.raises(verif.Refused, match="no affine upper bound"):
        schedule.make_independent(schedule.find("tensor.empty"))


def test_gate_stops_a_bound_that_is_one_short(monkeypatch):
    right = independent._Bounder.upper
    monkeypatch.setattr(independent._Bounder, "upper", lambda *given: right(*given) - 1)
    schedule = verif.Schedule(varying("tensor.empty", "n - i", "%p", 1))
    assert_stopped(schedule, lambda: schedule.make_independent(schedule.find("tensor.empty")))
