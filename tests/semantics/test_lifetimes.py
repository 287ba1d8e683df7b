"""Memory that is freed, shared or gone, and regions that do not end in the usual way."""

import pytest
from semantics.kit import function, listed, run

import verif

M, T = "memref<4xf32>", "tensor<4xf32>"


def _maker(op):
    body = f"%r = memref.{op}() : {M} memref.store %zero, %r[%c0] : {M}"
    return function("", M, body, name=op)


_OUTSIDE = f"func.func private @see({M})\n" + _maker("alloc") + _maker("alloca")
_COPY = f"%copy = memref.alloc() : {M} memref.copy %m, %copy : {M} to {M}\n"
_SHARE = f"%t = bufferization.to_tensor <> : {M} to {T}\n"
_SEE = f"func.call @see(%m) : ({M}) -> ()\n"
_STORE = f"memref.store %x, %m[%c0] : {M}\n"
_LEND = f"%a = memref.alloca() : {M} func.call @see(%a) : ({M}) -> ()"
_USE = f"%y = tensor.extract %t[%c0] : {T}\n"
_LOOP = "scf.for %i = %c0 to %n step %c1 {{ {} }}"


def _verdict(template, before, after):
    sides = (function(f"%m: {M}, %x: f32, %n: index, %p: i1", "", template.replace("<>", s)) for s in (before, after))
    return verif.check(*[_OUTSIDE + side for side in sides], function="f")


#: A program with a hole; a harmless filling; one that may do harm; and why that stays open.
HAZARDS = {
    "a clone of an argument": (f"{_COPY} bufferization.clone <> : {M} to {M}", "%copy", "%m", "is cloned"),
    "outside code may write what a tensor shares": (_COPY + _SHARE + _SEE + _USE, "%copy", "%m", "@see can change"),
    "it does so in the next iteration": (_LOOP.format(_SEE + _COPY + _SHARE), "%copy", "%m", "@see can change"),
    "what a tensor shares is freed": (
        f"{_COPY} {_SHARE} memref.dealloc %m : {M} {_USE}",
        "%copy",
        "%m",
        "is freed while",
    ),
    "outside code may keep what was on the stack": (
        f"<> {_SEE}",
        *(_LEND, f"memref.alloca_scope {{ {_LEND} }}", "past the end"),
    ),
    "the next iteration writes it": (_LOOP.format(_STORE + _COPY + _SHARE), "%copy", "%m", "may share"),
    "the next outer iteration writes it": (
        _LOOP.format(_STORE + _LOOP.format(_COPY + _SHARE).replace("%i ", "%j ")),
        *("%copy", "%m", "may share"),
    ),
    "a clone in a branch": (
        f"{_COPY} %other = memref.alloc() : {M} scf.if %p {{ bufferization.clone <> : {M} to {M} }}"
        f" memref.store %x, %copy[%c0] : {M}",
        *("%other", "%copy", "may share"),
    ),
    "a clone of a part": (
        f"{_COPY} %other = memref.alloc() : {M} %s = memref.subview <>[0] [2] [1] : {M} to memref<2xf32, strided<[1]>>"
        f" bufferization.clone %s : memref<2xf32, strided<[1]>> to memref<2xf32> memref.store %x, %copy[%c3] : {M}",
        *("%other", "%copy", "may share"),
    ),
    "the stack of a callee": (
        f"%a = func.call <>() : () -> {M} %y = memref.load %a[%c0] : {M}",
        *("@alloc", "@alloca", "that has returned"),
    ),
    "a region that does not end": ("scf.execute_region { <> }", "scf.yield", "ub.unreachable", "ub.unreachable"),
    "an unmodelled power may trap": (
        "%wide = arith.index_cast %n : index to i256 %y = <> %wide, %wide : i256",
        *("arith.muli", "math.ipowi", "math.ipowi"),
    ),
}


@pytest.mark.parametrize("name", HAZARDS)
def test_a_new_hazard_is_neither_proved_nor_refuted(name):
    template, harmless, harmful, reason = HAZARDS[name]
    assert _verdict(template, harmless, harmless).proved
    verdict = _verdict(template, harmless, harmful)
    assert verdict.unknown
    assert reason in verdict.reason


@pytest.mark.parametrize("name", list(HAZARDS)[:5])
def test_a_burden_may_stay_or_go(name):
    template, harmless, harmful, _ = HAZARDS[name]
    assert _verdict(template, harmful, harmful).proved
    assert _verdict(template, harmful, harmless).proved


@pytest.mark.parametrize(
    "body",
    [
        _LOOP.format(_STORE) + _LOOP.format(_SHARE.replace("<>", "%m")),
        _LOOP.format(_COPY + _SHARE.replace("<>", "%copy")),
    ],
    ids=["in an earlier loop", "to a buffer of this iteration"],
)
def test_a_write_that_cannot_follow_the_sharing_is_harmless(body):
    assert _verdict(body, "", "").proved


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            f"%a = memref.alloc() : memref<2x2xf32> %r = memref.collapse_shape %a [[0, 1]] : memref<2x2xf32> into {M}",
            "is a view",
        ),
        (f"%a = memref.alloc() : {M} %r = bufferization.clone %a : {M} to {M}", "must not be written"),
    ],
)
def test_the_caller_keeps_its_rights_to_a_result(body, reason):
    plain, limited = function("", M, f"%r = memref.alloc() : {M}"), function("", M, body)
    assert verif.check(limited, plain).proved
    verdict = verif.check(plain, limited)
    assert verdict.unknown
    assert reason in verdict.reason


@pytest.mark.parametrize("end", ["ub.unreachable", '"a.b"() : () -> ()'])
def test_only_a_return_ends_a_function(end):
    verdict = verif.check("func.func @f() { return }", f"func.func @f() {{ {end} }}")
    assert verdict.unknown
    assert "terminator" in verdict.reason


def test_a_run_says_whether_an_argument_is_freed():
    text = function("%m: memref<1xf32>, %p: i1", "", "scf.if %p { memref.dealloc %m : memref<1xf32> }")
    kept, freed = (dict(run(text, listed([2]), p).outputs) for p in (False, True))
    assert (kept["whether argument 0 is freed"], kept["argument 0"]["values"]) == (False, [2])
    assert (freed["whether argument 0 is freed"], freed["argument 0"]["values"]) == (True, ["unspecified"])
