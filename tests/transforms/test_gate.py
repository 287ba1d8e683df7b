"""What the gate may take from the context of a change, and what it must not assume."""

import pytest
from transforms.samples import MATMUL, assert_stopped, count

import verif
from verif.mlir.bindings import context, ir, walk
from verif.transforms import build, index, ops
from verif.transforms.handles import StaleHandle


def replace(schedule, name, make, **how):
    op = schedule.find(name).op
    return schedule.gate.replace([op], lambda: make(op), **how)


def first_operand(op):
    return [op.operands[0]]


CONTEXTS = {
    "loop": "scf.for %i = %c0 to %n step %c1 {{\n{}\n}}",
    "branch": "%ok = arith.cmpi slt, %i, %n : index\nscf.if %ok {{\n{}\n}}",
    "else": "%ok = arith.cmpi sge, %i, %n : index\nscf.if %ok {{\n}} else {{\n{}\n}}",
    "assertion": '%ok = arith.cmpi slt, %i, %n : index\ncf.assert %ok, ""\n{}',
}


def clamped(around, slack):
    inner = f"%m = affine.min affine_map<(i, n) -> (i, n - {slack})>(%i, %n)\nmemref.store %m, %out[] : memref<index>"
    counter = "%unused" if "scf.for" in around else "%i"
    return f"""func.func @f(%out: memref<index>, %n: index, {counter}: index) {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {around.format(inner)}
      return
    }}"""


@pytest.mark.parametrize("around", CONTEXTS.values(), ids=CONTEXTS)
def test_facts_of_the_context_are_used_locally_and_a_near_miss_is_not(around):
    assert replace(verif.Schedule(clamped(around, 1)), "affine.min", first_operand, thorough=False).verdict.proved
    schedule = verif.Schedule(clamped(around, 2))
    assert_stopped(schedule, lambda: replace(schedule, "affine.min", first_operand))


def test_an_assertion_in_another_branch_is_no_fact():
    around = '%ok = arith.cmpi slt, %i, %n : index\nscf.if %ok {{\ncf.assert %ok, ""\n}}\n{}'
    schedule = verif.Schedule(clamped(around, 1))
    assert_stopped(schedule, lambda: replace(schedule, "affine.min", first_operand))


def test_a_local_refutation_is_no_counterexample():
    text = """func.func @f(%a: i32, %m: memref<i32>) -> i32 {
      %zero = arith.constant 0 : i32
      memref.store %zero, %m[] : memref<i32>
      %z = memref.load %m[] : memref<i32>
      %r = arith.addi %a, %z : i32
      return %r : i32
    }"""
    with pytest.raises(verif.Refused) as refusal:
        replace(verif.Schedule(text), "arith.addi", first_operand, thorough=False)
    assert refusal.value.verdict.unknown and refusal.value.verdict.counterexample is None
    assert replace(verif.Schedule(text), "arith.addi", first_operand).verdict.proved


def test_a_value_from_outside_may_be_unspecified():
    schedule = verif.Schedule("""func.func @f(%a: i32) -> i32 {
      %m = memref.alloca() : memref<i32>
      %x = memref.load %m[] : memref<i32>
      %r = arith.ori %a, %a : i32
      return %r : i32
    }""")

    def add_nothing(op):
        x = schedule.find("memref.load").op.result
        return build.op(
            "arith.addi", [op.operands[0], build.op("arith.subi", [x, x], [x.type]).result], [x.type]
        ).results

    assert_stopped(schedule, lambda: replace(schedule, "arith.ori", add_nothing))


@pytest.mark.parametrize(
    "views",
    [
        "%x = memref.subview %m[0] [4] [1] : !m to memref<4xi32, strided<[1]>>\n"
        "%y = memref.subview %m[1] [4] [1] : !m to memref<4xi32, strided<[1], offset: 1>>",
        "%alias = arith.select %c, %m, %m : !m\n"
        "%x = memref.subview %alias[0] [4] [1] : !m to memref<4xi32, strided<[1]>>\n"
        "%y = memref.subview %m[1] [4] [1] : !m to memref<4xi32, strided<[1], offset: 1>>",
    ],
    ids=["views", "select"],
)
def test_memrefs_that_overlap_are_not_taken_as_distinct(views):
    schedule = verif.Schedule(f"""!m = memref<8xi32>
    func.func @f(%m: !m, %c: i1) {{
      {views}
      linalg.copy ins(%x : memref<4xi32, strided<[1]>>) outs(%y : memref<4xi32, strided<[1], offset: 1>>)
      return
    }}""")

    def backwards(op):
        for start in (2, 0):
            half = ops.clone(op)
            with ir.InsertionPoint(half):
                for position, operand in enumerate(op.operands):
                    half.operands[position] = build.extract_slice(operand, build.Slice.dense([start], [2]))
        return []

    with pytest.raises(verif.Refused):
        replace(schedule, "linalg.copy", backwards)
    assert count(schedule, "linalg.copy") == 1


@pytest.mark.parametrize(
    ("make", "fault"),
    [
        (lambda op: [index.value(1)], "types"),
        (lambda op: op.results, "not defined there"),
        (lambda op: build.op("tensor.cast", [index.value(1)], [op.result.type]).results, "tensor.cast"),
    ],
)
def test_invalid_ir_is_refused(make, fault):
    schedule = verif.Schedule(MATMUL)
    before = str(schedule)
    with pytest.raises(verif.Refused, match=f"invalid IR: .*{fault}"):
        replace(schedule, "linalg.matmul", make)
    assert str(schedule) == before


def test_a_rewrite_that_raises_leaves_no_trace():
    schedule = verif.Schedule(MATMUL)
    before = str(schedule)
    with pytest.raises(ZeroDivisionError):
        replace(schedule, "linalg.matmul", lambda op: [index.value(1), 1 // 0])
    assert str(schedule) == before


def test_the_question_does_not_grow_with_the_function(monkeypatch):
    def asked(length):
        chain = "\n".join(f"%t{k + 1} = linalg.exp ins(%t{k} : !t) outs(%t0 : !t) -> !t" for k in range(length))
        schedule = verif.Schedule(
            f"!t = tensor<8xf32>\nfunc.func @f(%t0: !t) -> !t {{\n{chain}\nreturn %t{length} : !t }}"
        )
        sizes, prove = [], schedule.gate.prove
        monkeypatch.setattr(schedule.gate, "prove", lambda *a, **k: sizes.append(len(walk(a[1]))) or prove(*a, **k))
        schedule.split(schedule.find(f"linalg.exp:{length - 2}"), 0, 3)
        return sizes

    assert asked(10) == asked(200)


def test_handles():
    schedule = verif.Schedule(MATMUL)
    op, end = schedule.find("linalg.matmul"), schedule.find("func.return")
    schedule.split(op, 0, 2)
    assert schedule.find("func.return") is end
    with pytest.raises(StaleHandle, match=r"2:8: linalg\.matmul was replaced by an earlier step"):
        schedule.tile(op, [2])
    with pytest.raises(verif.InputError, match="another schedule"):
        verif.Schedule(MATMUL).generalize(schedule.find("linalg.matmul:0"))
    with pytest.raises(verif.InputError, match=r"more than one .* linalg\.matmul:0 .* linalg\.matmul:1"):
        schedule.find("linalg.matmul")


def test_a_module_of_the_bindings_is_copied():
    module = ir.Module.parse(MATMUL, context())
    before, schedule = str(module), verif.Schedule(module)
    schedule.generalize(schedule.find("linalg.matmul"))
    assert str(module) == before and count(schedule, "linalg.generic") == 1


def test_a_module_that_was_built_with_the_bindings():
    from iree.compiler.dialects import func, linalg

    with ir.Context(), ir.Location.unknown():
        module, kind = ir.Module.create(), ir.RankedTensorType.get([8, 8], ir.F32Type.get())
        with ir.InsertionPoint(module.body):
            func.FuncOp.from_py_func(kind, kind, kind, name="f")(lambda a, b, c: linalg.matmul(a, b, outs=[c]))
    schedule = verif.Schedule(module)
    schedule.split(schedule.find("linalg.matmul"), 0, 3)
    assert count(schedule, "linalg.matmul") == 2 and verif.check(module, str(schedule)).proved


def test_an_atomic_block_that_raises_is_undone():
    schedule = verif.Schedule(MATMUL)
    before, op, end = str(schedule), schedule.find("linalg.matmul"), schedule.find("func.return")
    with pytest.raises(verif.InputError), schedule.atomic():
        low, _ = schedule.split(op, 0, 2)
        schedule.tile(low, [-1])
    assert (str(schedule), schedule.verdicts, low.stale) == (before, [], True)
    assert schedule.find("func.return") is end and all(schedule.split(op, 1, 2))


CALLER = """
!t = tensor<?x?xf32>
func.func @g(%a: !t, %p: index) -> !t {
  %r = call @f(%a, %a, %a, %p) : (!t, !t, !t, index) -> !t
  return %r : !t
}"""


def bound_by_the_input(schedule):
    """After tiling the rows of the output, makes the loop run over those of the first input."""
    loop = schedule.tile(schedule.find("linalg.matmul"), [1]).loops[0].op
    first = ops.body(loop.parent).arguments[0]

    def make():
        rows = index.value(index.dim(first, 0))
        copy = ops.clone(loop)
        copy.operands[1] = rows
        return copy.results

    return schedule.gate.replace([loop], make)


def test_a_step_need_only_be_right_where_the_source_is_defined():
    schedule = verif.Schedule(MATMUL)
    assert bound_by_the_input(schedule).verdict.proved and verif.check(MATMUL, str(schedule)).proved


def test_a_function_that_is_called_is_held_to_what_it_has_become():
    with pytest.raises(verif.Refused, match="refuted"):
        bound_by_the_input(verif.Schedule(MATMUL + CALLER))


def test_an_edit_that_needs_no_proof_is_undone_too():
    schedule = verif.Schedule("func.func private @unused()\n" + MATMUL)
    before = str(schedule)
    with pytest.raises(ZeroDivisionError), schedule.atomic():
        schedule.gate.adopt(schedule.module, verif.Schedule(MATMUL).module, {})
        assert "@unused" not in str(schedule)
        raise ZeroDivisionError
    assert str(schedule) == before


def _edit_a_producer(op):
    op.operands[1].owner.attributes["value"] = ir.IntegerAttr.get(op.result.type, 0)
    return [op.operands[0]]


def _redirect_other_users(op):
    op.operands[1].replace_all_uses_with(build.op("arith.subi", [op.operands[0]] * 2, [op.result.type]).result)
    return [op.operands[0]]


def _build_elsewhere(op):
    with ir.InsertionPoint(op.operands[1].owner):
        build.op("vector.print", [op.operands[0]])
    return op.results


def _edit_and_decline(op):
    _edit_a_producer(op)


@pytest.mark.parametrize("rewrite", [_edit_a_producer, _redirect_other_users, _build_elsewhere, _edit_and_decline])
def test_a_rewrite_that_edits_other_ops_is_undone(rewrite):
    schedule = verif.Schedule("""func.func @f(%x: i32) -> (i32, i32) {
      %k = arith.constant 1 : i32
      %r = arith.addi %x, %k : i32
      return %r, %k : i32, i32
    }""")
    source = str(schedule)
    with pytest.raises(verif.InputError, match=r":3:12: arith.addi: the rewrite changed an op that it neither got"):
        verif.Transform("", ["arith.addi"], rewrite).apply(schedule)
    assert str(schedule) == source
    verif.Transform("", ["arith.addi"], lambda op: op.results).apply(schedule)
    assert [verdict.proved for verdict in schedule.verdicts] == [True]
