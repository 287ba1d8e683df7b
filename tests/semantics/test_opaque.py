"""Ops, attributes and types without a model: what tells two of them apart, and what does not."""

import pytest
from semantics.kit import function, listed, meaning, program, run

from verif.core.errors import Unsupported

M = "memref<4xf32>"
_OUTSIDE = f"""func.func private @see({M})
func.func private @look()
func.func private @make() -> {M}
func.func private @any(memref<*xf32>)
"""


def _meaning(body):
    return meaning(_OUTSIDE + function(f"%m: {M}, %x: f32, %n: index, %p: i1", "", body))


_NEW = f"%a = memref.alloc() : {M}\n"
_SEE = f"func.call @see(%a) : ({M}) -> ()\n"
_MADE = f"%a = func.call @make() : () -> {M}\n"
_STORE = f"memref.store <>, %a[%c0] : {M}\n"
_WHILE = """%w = scf.while (%i = %n) : (index) -> index {{
    %go = arith.cmpi ne, %i, %c0 : index scf.condition(%go) %i : index }}
    do {{ ^bb0(%i: index): {} scf.yield %j : index }}"""
_SCALABLE = f"%v = vector.transfer_read %m[%c0], %x : {M}, vector<[2]xf32>"

#: A program with a hole, and two fillings that must not look the same.
DIFFERENT = {
    "operand": ('"a.b"(<>) : (f32) -> ()', "%x", "%zero"),
    "attribute": ('"a.b"() {k = <>} : () -> ()', "1", "2"),
    "property": ('"a.b"() <{k = <>}> : () -> ()', "1", "2"),
    "complex attribute": ('"a.b"() {k = {z = dense<(<>, 0)> : tensor<complex<i8>>}} : () -> ()', "1", "2"),
    "order": ("<>", '"a.b"() : () -> () "a.c"() : () -> ()', '"a.c"() : () -> () "a.b"() : () -> ()'),
    "unused result": ("<>", '%u = "a.b"() : () -> f32', ""),
    "memory that it is given": (_NEW + _STORE + _SEE, "%x", "%zero"),
    "memory that it was given before": (_NEW + _SEE + _STORE + "func.call @look() : () -> ()", "%x", "%zero"),
    "memory that may have been freed before": (
        _NEW + _SEE + _STORE + f"scf.if %p {{ memref.dealloc %a : {M} }} func.call @look() : () -> ()",
        *("%x", "%zero"),
    ),
    "memory that it has kept": (_NEW + _SEE + _STORE, "%x", "%zero"),
    "memory kept from a branch": (f"scf.if %p {{ {_NEW} {_SEE} {_STORE} }}", "%x", "%zero"),
    "memory kept from a loop": (f"scf.for %i = %c0 to %n step %c1 {{ {_NEW} {_SEE} {_STORE} }}", "%x", "%zero"),
    "arguments, from inside a loop": (
        f"""memref.store <>, %m[%c0] : {M} scf.for %i = %c0 to %n step %c1 {{ "a.b"() : () -> () }}
        linalg.fill ins(%x : f32) outs(%m : {M})""",
        *("%x", "%zero"),
    ),
    "store through a pointer": (_MADE + _STORE, "%x", "%zero"),
    "a pointer may be an argument": (
        f"{_MADE} <> memref.store %x, %m[%c1] : {M}",
        f"memref.store %zero, %m[%c1] : {M} %u = memref.load %a[%c1] : {M}",
        f"%u = memref.load %a[%c1] : {M}",
    ),
    "what a region yields": ('"a.b"() ({ "a.yield"(<>) : (f32) -> () }) : () -> ()', "%x", "%zero"),
    "a region's argument": ('"a.b"() ({ ^bb0(%u: f32, %v: f32): "a.yield"(<>) : (f32) -> () }) : () -> ()', "%u", "%v"),
    "which region": ('"a.b"() (<>) : () -> ()', '{ "a.c"() : () -> () }, {}', '{}, { "a.c"() : () -> () }'),
    "a store that may race": (
        '"a.b"() ({ <> "a.yield"() : () -> () }) : () -> ()',
        f"%u = memref.load %m[%c0] : {M} memref.store %u, %m[%c0] : {M}",
        f"%u = memref.load %m[%c0] : {M}",
    ),
    "a use before its definition": (
        '"a.b"() ({ %u = arith.addf %v, <> : f32 %v = arith.negf %u : f32 "a.yield"() : () -> () }) : () -> ()',
        *("%x", "%zero"),
    ),
    "a loop that does not count": (_WHILE.format("%j = arith.divui %i, <> : index"), "%c2", "%c3"),
    "the mask of an unknown op": (
        """%k = vector.create_mask <> : vector<2xi1> %v = vector.broadcast %x : f32 to vector<2xf32>
        %s = vector.mask %k { vector.reduction <add>, %v fastmath<fast> : vector<2xf32> into f32 } : vector<2xi1> -> f32
        """,
        *("%c1", "%c2"),
    ),
    "a rounding mode": ("%h = arith.truncf %x <> : f32 to f16 vector.print %h : f16", "upward", ""),
    "printed text": ('vector.print str "<>"', "a", "b"),
}


@pytest.mark.parametrize("name", DIFFERENT)
def test_difference_shows(name):
    template, one, other = DIFFERENT[name]
    assert _meaning(template.replace("<>", one)) == _meaning(template.replace("<>", one))
    assert _meaning(template.replace("<>", one))[0] != _meaning(template.replace("<>", other))[0]


SAME = {
    "names": ('<> = "a.b"() : () -> f32', "%u", "%v"),
    "a discardable attribute": (f"%u = memref.extract_aligned_pointer_as_index %m : {M} -> index <>", "{note}", ""),
    "a pure op that is not used": ("<>", "%h = arith.truncf %x upward : f32 to f16", ""),
    "private memory": (_NEW + _STORE + "func.call @look() : () -> ()", "%x", "%zero"),
    "memory that is freed": (_NEW + _SEE + _STORE + f"memref.dealloc %a : {M}", "%x", "%zero"),
    "memory that was freed before": (
        _NEW + _SEE + _STORE + f"memref.dealloc %a : {M} func.call @look() : () -> ()",
        *("%x", "%zero"),
    ),
    "a rewrite in a region": (
        '"a.b"() ({ ^bb0(%u: i8): <> "a.yield"(%v) : (i8) -> () }) : () -> ()',
        "%v = arith.addi %u, %u : i8",
        "%two = arith.constant 2 : i8 %v = arith.muli %two, %u : i8",
    ),
    "a rewrite in a loop that does not count": (
        _WHILE.format("<>"),
        *("%j = arith.muli %i, %c2 : index", "%j = arith.addi %i, %i : index"),
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_difference_does_not_show(name):
    template, one, other = SAME[name]
    assert _meaning(template.replace("<>", one)) == _meaning(template.replace("<>", other))


def test_unknown_op_is_told_apart_by_the_function_that_it_names():
    def naming(value):
        callee = f"func.func @g() -> i8 {{ %r = arith.constant {value} : i8 return %r : i8 }}"
        return meaning(callee + function("", "", '"a.b"() {to = [@g]} : () -> ()'))

    assert naming(1) == naming(1) != naming(2)


def test_result_of_an_unmodelled_op_may_be_poison():
    body = "%i = arith.fptosi %x : f8E5M2 to i8 %z = arith.constant 0 : i8 %r = arith.muli %i, %z : i8"
    assert program(function("%x: f8E5M2", "i8", body)).outputs[0].value.risky


@pytest.mark.parametrize(
    ("arguments", "body", "reason"),
    [
        ("", "%z = arith.constant dense<1.0> : tensor<2xf8E5M2>", "arith.constant: constants of type"),
        ("", "%z = arith.constant dense_resource<__elided__> : tensor<2xf32>", "not in the file"),
        ('%t: tensor<2xf32, "sparse">', '%x = tensor.extract %t[%c0] : tensor<2xf32, "sparse">', "values of type"),
        (f"%m: {M}, %x: f32", _SCALABLE, "vector.transfer_read: these types"),
        (f"%m: {M}", f"%v = vector.load %m[%c0] {{alignment = 16}} : {M}, vector<2xf32>", "attribute `alignment`"),
        ("%m: memref<2x2xf32, strided<[1, 1]>>", "", "overlap"),
        ("%m: memref<4xf32, affine_map<(i) -> (i mod 2)>>", "", "layout"),
        (f"%m: {M}", f"%i = arith.bitcast %m : {M} to memref<4xi32>", "on memrefs"),
        ("", f"%k = arith.constant dense<1.0> : {M} memref.store %zero, %k[%c0] : {M}", "a constant memref"),
        ("%t: tensor<2xf32>", "%s = shape.shape_of %t : tensor<2xf32> -> !shape.shape", "the type !shape.shape"),
        ("", "%i = affine.linearize_index [] by () : index", "it has no indices"),
        (
            "%v: vector<2xf32>",
            "%x = vector.multi_reduction <xor>, %v, %zero [0] : vector<2xf32> to f32",
            "`xor` has no meaning on f32",
        ),
        ("%s: tensor<?xindex>", "%n = shape.num_elements %s : tensor<?xindex> -> index", "a known rank"),
        ("", f"%a = memref.alloc() : {M} %b = memref.assume_alignment %a, 8 : {M}", "a whole argument"),
        (
            f"%m: {M}",
            f"""%y = memref.generic_atomic_rmw %m[%c0] : {M} {{ ^bb0(%x: f32): memref.atomic_yield %zero : f32 }}
            vector.print %y : f32""",
            "the old or the new value",
        ),
        ("%m: memref<*xf32>", "", "the type memref<*xf32>"),
        (
            "",
            """%b = memref.alloc() : memref<16xi8> %u = memref.view %b[%c0][] : memref<16xi8> to memref<4xi32>
            %v = memref.view %b[%c0][] : memref<16xi8> to memref<4xf32>""",
            "several types",
        ),
        (
            "",
            """%b = memref.alloc() : memref<16xi8> %u = memref.view %b[%c0][] : memref<16xi8> to memref<4xi32>
            %x = memref.load %b[%c0] : memref<16xi8>""",
            "several types",
        ),
    ],
)
def test_what_has_no_model_is_named_and_cannot_be_run(arguments, body, reason):
    first = program(function(arguments, "", body)).opaque[0]
    assert reason in first
    assert first.count("t.mlir:") == 1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (function("", "", "cf.br ^again ^again: cf.br ^again ^never:"), "a loop made of branches"),
        (function("%i: i8 {llvm.noundef}", "", ""), "`llvm.noundef`"),
    ],
)
def test_a_function_with_no_model_is_refused_once(text, reason):
    with pytest.raises(Unsupported, match=rf"^t\.mlir:1:1: func\.func: [^:]*{reason}"):
        program(text)


def test_a_run_lists_outside_effects_in_order():
    body = f"""%u = memref.cast %m : {M} to memref<*xf32>
        scf.for %i = %c0 to %c2 step %c1 {{ vector.print %i : index }} func.call @any(%u) : (memref<*xf32>) -> ()"""
    assert run(_OUTSIDE + function(f"%m: {M}", "", body), listed([1, 2, 3, 4])).effects == [
        "vector.print(0)",
        "vector.print(1)",
        '@any({"shape": [4], "values": [1.0, 2.0, 3.0, 4.0]})',
    ]
