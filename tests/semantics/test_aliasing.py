"""Wrong rewrites that leave every value alone: they change which memory is which, or when it may be used."""

import pytest
from semantics.kit import function

import verif

M, T, S = "memref<4xf32>", "tensor<4xf32>", "memref<4xf32, strided<[?]>>"
_OUTSIDE = f"""func.func private @see({M})
func.func private @take({T})
func.func private @look()
memref.global "private" constant @k : {M} = dense<0.0>
memref.global @g : {M} = dense<0.0>
func.func @apart(%a: {M} {{llvm.noalias}}, %b: {M}) {{ return }}
"""
_LOOK = "func.call @look() : () -> ()\n"
_NOISE = "%unused = arith.addf %x, %x : f32\n"


def _see(name):
    return f"func.call @see({name}) : ({M}) -> ()\n"


def _clear(name):
    return f"linalg.fill ins(%zero : f32) outs({name} : {M})\n"


def _new(*names):
    return "".join(f"{name} = memref.alloc() : {M} {_clear(name)}" for name in names)


def _free(name):
    return f"memref.dealloc {name} : {M}\n"


def _loops(body):
    last = f"%last = arith.cmpi eq, %i, %c3 : index {body}"
    return (
        f"scf.for %i = %c0 to %c4 step %c1 {{ {last} }}",
        f"scf.parallel (%i) = (%c0) to (%c4) step (%c1) {{ {last} }}",
    )


def _verdict(results, template, before, after):
    arguments = f"%m: {M}, %x: f32, %n: index, %p: i1, %q: i1"
    sides = (_OUTSIDE + function(arguments, results, template.replace("<>", side)) for side in (before, after))
    return verif.check(*sides, function="f")


_BOTH_SEEN = _new("%a", "%b") + _see("%a") + _see("%b") + _clear("%a") + _clear("%b")
_SHARE = f"%t = bufferization.to_tensor %m : {M} to {T}\n"
_USE = f"%r = tensor.extract %t[%c0] : {T}\n"
_CLONE = f"%c = bufferization.clone %m : {M} to {M}\n"
_LEND = f"%a = memref.alloca() : {M} {_see('%a')}"
_MAYBE_FREE = f"scf.if %p {{ {_free('%a')} }}"
_STORE = f"memref.store %x, %m[%i] : {M}\n"
_GLOBAL = f"%g = memref.get_global @g : {M} %y = memref.load %g[%c0] : {M}\n"
_EITHER = _new("%a", "%b") + f"%r = arith.select %p, %a, %b : {M}\n"
_RETAIN = f"%o = bufferization.dealloc (%a, %b : {M}, {M}) if (%q, %q) retain (<> : {M})"
_ALIGN = f"%a = memref.assume_alignment %m, 16 : {M}"
_ON_STACK = f"%a = memref.<>() : {M} {_clear('%a')} %t = bufferization.to_tensor %a : {M} to {T}\n"
_ATOMIC = f"""%y = memref.generic_atomic_rmw %m[%c0] : {M} {{
    ^bb0(%old: f32): %new = arith.<> %old, %x : f32 memref.atomic_yield %new : f32 }}"""
_FILL_IN = f"bufferization.materialize_in_destination %u in writable %m : ({T}, {M}) -> ()\n"
_SKEWED = "memref<?x?xf32, strided<[2, 1]>>"

#: The results; a program with a hole; a filling; one that must not stand in for it; and a word of the reason.
WRONG = {
    "a result overlaps itself": (
        S,
        _new("%a") + f"%r = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [<>] : {M} to {S}",
        *("%c1", "%c0", "with itself"),
    ),
    "a result no longer does": (
        S,
        _new("%a") + f"%r = memref.subview %a[0] [4] [<>] : {M} to {S}",
        *("%c0", "%c1", "with itself"),
    ),
    "two results are one on other inputs": (
        f"{M}; {M}",
        _new("%a", "%b") + f"%r0 = arith.select %p, %a, %b : {M} %r1 = arith.select %q, <> : {M}",
        *("%a, %b", "%b, %a", "result 1 with result 0"),
    ),
    "another buffer that outside code knows is returned": (M, _BOTH_SEEN + f"return <> : {M}", "%a", "%b", "share"),
    "another is freed": ("", _BOTH_SEEN + _free("<>"), "%a", "%b", "effects"),
    "another is freed first": (
        *("", _BOTH_SEEN + "<>"),
        *(_free("%a") + _LOOK + _free("%b"), _free("%b") + _LOOK + _free("%a"), "effects"),
    ),
    "one may be freed too soon": (
        *("", _new("%a") + _see("%a") + "<>"),
        *(_LOOK + _MAYBE_FREE, _MAYBE_FREE + _LOOK, "effects"),
    ),
    "outside code gets a constant": (
        *("", "<>", _new("%a") + _see("%a") + _clear("%a")),
        *(f"%a = memref.get_global @k : {M} {_see('%a')}", "effects"),
    ),
    "a tensor is read after its memory is freed": (
        *("f32", _SHARE + "<>"),
        *(_USE + _free("%m"), _free("%m") + _USE, "is freed while"),
    ),
    "a tensor is read after a call": ("f32", _SHARE + "<>", _USE + _LOOK, _LOOK + _USE, "@look can change"),
    "a call gets a tensor that it can change": (
        *("", f"<> func.call @take(%t) : ({T}) -> ()"),
        f"%a = memref.alloc() : {M} memref.copy %m, %a : {M} to {M} {_SHARE.replace('%m', '%a')}",
        *(_SHARE, "@take can change"),
    ),
    "outside code gets the memory of the caller's tensor": (
        "",
        f"""%t = arith.constant dense<0.0> : {T} %u = bufferization.alloc_tensor() copy(%t) : {T}
        %a = bufferization.to_buffer <> : {T} to {M} {_see("%a")}""",
        *("%u", "%t", "@see can change"),
    ),
    "a returned tensor lies on the stack": (
        T,
        f"%a = memref.<>() : {M} {_clear('%a')} %r = bufferization.to_tensor %a : {M} to {T}",
        *("alloc", "alloca", "is freed while"),
    ),
    "a clone meets one more call": ("", "<>" + _LOOK, _LOOK + _CLONE, _CLONE + _LOOK, "a clone shares"),
    "an argument is cloned more often": ("", "<>", f"scf.if %p {{ {_CLONE} }}", _CLONE, "is cloned"),
    "a scope ends sooner": (
        *("", "<>", f"memref.alloca_scope {{ {_LEND} {_LOOK} }}"),
        *(f"memref.alloca_scope {{ {_LEND} }} {_LOOK}", "past the end"),
    ),
    "one iteration frees what others use": (
        *("", _new("%a") + "<>"),
        *_loops(f"memref.store %x, %a[%i] : {M} scf.if %last {{ {_free('%a')} }}"),
        "iteration",
    ),
    "one iteration calls outside code": (
        "",
        "<>",
        *_loops(f"{_STORE} scf.if %last {{ {_LOOK} }}"),
        "another iteration",
    ),
    "an earlier turn of a loop may have freed it": (
        "",
        f"""{_new("%a")} %w = scf.while (%i = %n) : (index) -> index {{
          %go = arith.cmpi ne, %i, %c0 : index scf.condition(%go) %i : index
        }} do {{ ^bb0(%i: index): <> %two = arith.cmpi eq, %i, %c2 : index scf.if %two {{ {_free("%a")} }}
          %j = arith.divui %i, %c2 : index scf.yield %j : index }}""",
        *("", f"%y = memref.load %a[%c0] : {M}", "has been freed"),
    ),
    "the rows of a new buffer overlap": (
        "f32",
        f"""%k = arith.maxsi %n, %c3 : index %a = memref.alloc(%k, %k) : {_SKEWED}
        memref.store %x, %a[%c1, %c0] : {_SKEWED} <> %r = memref.load %a[%c1, %c0] : {_SKEWED}""",
        *("", f"memref.store %zero, %a[%c0, %c2] : {_SKEWED}", "overlap"),
    ),
    "a view that is not chosen need not fit": (
        "index",
        f"""{_new("%a")} %w = memref.cast %m : {M} to memref<?xf32>
        %v = memref.reinterpret_cast %a to offset: [0], sizes: [%n], strides: [1] : {M} to memref<?xf32>
        %e = arith.select %p, %v, %w : memref<?xf32> "a.b"(%e) : (memref<?xf32>) -> ()
        %r = arith.minsi %n, <> : index""",
        *("%n", "%c4", "result 0"),
    ),
    "a result that may be freed need not be used": (
        f"{M}; i1",
        _new("%a") + _MAYBE_FREE + f"%no = arith.constant false return %a, <> : {M}, i1",
        *("%p", "%no", "result 1"),
    ),
    "nor does it excuse a load": (
        "memref<f32>",
        "%r = memref.alloc() : memref<f32> scf.if %p { memref.dealloc %r : memref<f32> } <>",
        *("", "%y = memref.load %r[] : memref<f32>", "has been freed"),
    ),
    "the memref of a tensor on the stack is returned": (
        *(M, _ON_STACK + f"%r = bufferization.to_buffer %t : {T} to {M}"),
        *("alloc", "alloca", "is freed while"),
    ),
    "a tensor outlives its iteration's stack": (
        "f32",
        f"""%u = tensor.splat %x : {T}
        %v = scf.for %i = %c0 to %n step %c1 iter_args(%w = %u) -> {T} {{ {_ON_STACK} scf.yield %t : {T} }}
        %r = tensor.extract %v[%c0] : {T}""",
        *("alloc", "alloca", "is freed while"),
    ),
    "outside code may keep a buffer from a branch": (
        *("", f"scf.if %p {{ %a = memref.<>() : {M} {_see('%a')} }}"),
        *("alloc", "alloca", "effects"),
    ),
    "the memref of a tensor sees a write": (
        "f32",
        f"""{_SHARE} %b = bufferization.to_buffer %t : {T} to {M} %u = tensor.splat %x : {T}
        <> %r = memref.load %b[%c0] : {M}""",
        *(_new("%a") + _FILL_IN.replace("%m", "%a"), _FILL_IN, "may share"),
    ),
    "the memref of a tensor may be retained": (
        "i1",
        f"{_new('%a')} {_SHARE.replace('%m', '%a')} %b = bufferization.to_buffer %t : {T} to {M} <>",
        "%r = arith.constant false",
        *(f"%r = bufferization.dealloc (%a : {M}) if (%p) retain (%b : {M})", "shares an allocation"),
    ),
    "one of a choice is not retained": (M, _EITHER + _RETAIN, "%r", "%a", "has been freed"),
    "a global is written": ("", _GLOBAL + f"memref.store <>, %g[%c0] : {M}", "%y", "%x", "global @g"),
    "an alignment is assumed more often": ("", "<>", f"scf.if %p {{ {_ALIGN} }}", _ALIGN, "aligned to 16"),
    "another atomic update": ("", _ATOMIC, "maximumf", "minimumf", "argument 0"),
    "a callee's arguments must not alias": (
        *("", _new("%a") + f"func.call @apart(%m, <>) : ({M}, {M}) -> ()"),
        *("%a", "%m", "noalias"),
    ),
    "a counter wraps before it passes its bound": (
        "",
        """%end = arith.constant <> : index %w = scf.while (%i = %c0) : (index) -> index {
          %go = arith.cmpi sle, %i, %end : index scf.condition(%go) %i : index
        } do { ^bb0(%i: index): %j = arith.addi %i, %c1 : index scf.yield %j : index }""",
        *("100", str(2**63 - 1), "wraps"),
    ),
}


@pytest.mark.parametrize("name", WRONG)
def test_a_change_of_memory_alone_is_not_proved(name):
    results, template, before, after, reason = WRONG[name]
    assert _verdict(results, template, before, before).proved
    verdict = _verdict(results, template, before, after)
    assert not verdict.proved
    assert reason in verdict.reason


_PRINT = "%u = <> : index vector.print %u : index\n"
_DOUBLE = "arith.addi %n, %n", "arith.muli %n, %c2"
_SQUARE = "memref<?x?xf32>"

RIGHT = {
    "two new buffers change roles": (
        f"{M}; {M}",
        _new("%a", "%b") + f"%r0 = arith.select %p, <> : {M} %r1 = arith.select %q, <> : {M}",
        *("%a, %b", "%b, %a"),
    ),
    "a reshaped result does not overlap itself": (
        *(_SQUARE, "%k = arith.muli %n, %n : index <>"),
        f"""%a = memref.alloc(%k) : memref<?xf32>
        %r = memref.expand_shape %a [[0, 1]] output_shape [%n, %n] : memref<?xf32> into {_SQUARE}""",
        f"%r = memref.alloc(%n, %n) : {_SQUARE}",
    ),
    "frees change places": ("", _BOTH_SEEN + "<>", _free("%a") + _free("%b"), _free("%b") + _free("%a")),
    "a tensor is done with when its memory is freed": ("f32", _SHARE + _USE + "<>" + _free("%m"), "", _NOISE),
    "or when outside code runs": ("f32", _SHARE + _USE + "<>" + _LOOK, "", _NOISE),
    "a tensor is read sooner": ("f32", _SHARE + "<>", _free("%m") + _USE, _USE + _free("%m")),
    "a clone meets one call less": ("", "<>" + _LOOK, _CLONE + _LOOK, _LOOK + _CLONE),
    "a clone meets the same calls": ("", _CLONE + _PRINT + _LOOK, *_DOUBLE),
    "a scope ends at the same point": ("", f"{_PRINT} memref.alloca_scope {{ {_LEND} }} {_LOOK}", *_DOUBLE),
    "a choice is retained": (M, _EITHER + "<>", "", _RETAIN.replace("<>", "%r")),
    "a global is read for nothing": ("", "<>" + _LOOK, _GLOBAL, ""),
    "an alignment is assumed less often": ("", "<>", _ALIGN, f"scf.if %p {{ {_ALIGN} }}"),
    "an atomic update is spelt out": (
        *("", "<>", f"%y = memref.atomic_rmw maximumf %x, %m[%c0] : (f32, {M}) -> f32"),
        _ATOMIC.replace("<>", "maximumf"),
    ),
    "one iteration prints": ("", "<>", *_loops(f"{_STORE} scf.if %last {{ vector.print %x : f32 }}")),
    "printing reads no memory": (
        *("", "<>", _clear("%m") + "vector.print %x : f32"),
        "vector.print %x : f32 " + _clear("%m"),
    ),
}


@pytest.mark.parametrize("name", RIGHT)
def test_its_right_twin_is_proved(name):
    verdict = _verdict(*RIGHT[name])
    assert verdict.proved, verdict.reason
