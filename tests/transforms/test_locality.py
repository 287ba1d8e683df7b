"""Rewrites that are right for their own ops, cut out, and wrong where they stand. The gate must stop each."""

import pytest
from transforms.samples import assert_stopped, count

import verif
from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, ops


def replace(schedule, name, make):
    op = schedule.find(name).op
    return schedule.gate.replace([op], lambda: make(op))


def stopped(text, name, make):
    schedule = verif.Schedule(text)
    return assert_stopped(schedule, lambda: replace(schedule, name, make))


def asks_only_locally(schedule, monkeypatch):
    prove = schedule.gate.prove

    def spy(before, after, local=False):
        assert local
        return prove(before, after, local)

    monkeypatch.setattr(schedule.gate, "prove", spy)
    return schedule


def test_an_assertion_that_the_rewrite_adds_is_no_fact():
    def make(op):
        build.op("cf.assert", [build.compare("<=", *op.operands)], msg=ir.StringAttr.get(""))
        return [op.operands[0]]

    text = "func.func @f(%a: index, %b: index) -> index {\n%r = arith.minsi %a, %b : index\nreturn %r : index }"
    assert "assertion" in stopped(text, "arith.minsi", make).reason


FORALL = """func.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {{
  %n = arith.constant 4 : index
  %r = scf.forall (%i) in (4) shared_outs(%s = %t) -> tensor<4xi32> {{
    %v = {view}
    %x = tensor.extract %v[%i] : tensor<?xi32>
    %y = arith.addi %x, %x : i32
    %e = tensor.from_elements %y : tensor<1xi32>
    scf.forall.in_parallel {{ tensor.parallel_insert_slice %e into %s[%i] [1] [1] : tensor<1xi32> into tensor<4xi32> }}
  }}
  return %r : tensor<4xi32>
}}"""


@pytest.mark.parametrize(
    "view",
    [
        "tensor.cast %s : tensor<4xi32> to tensor<?xi32>",
        "tensor.extract_slice %s[0] [%n] [1] : tensor<4xi32> to tensor<?xi32>",
    ],
)
def test_a_new_read_through_a_view_of_a_shared_tensor_races(view):
    def also_read_the_first(op):
        first = ops.clone_with(op, [(1, index.value(0))]).result
        always = build.compare("<", op.operands[1], 4)
        return build.op("arith.select", [always, ops.clone(op).result, first], [first.type]).results

    assert stopped(FORALL.format(view=view), "tensor.extract", also_read_the_first).kind == "race"


def test_an_op_on_its_own_tile_of_a_shared_tensor_is_cut_out_alone(monkeypatch):
    schedule = verif.Schedule("""func.func @f(%t: tensor<?xf32>) -> tensor<?xf32> {
      %r = linalg.exp ins(%t : tensor<?xf32>) outs(%t : tensor<?xf32>) -> tensor<?xf32>
      return %r : tensor<?xf32>
    }""")
    tile = schedule.tile_forall(schedule.find("linalg.exp"), [8]).op
    asked, prove = [], schedule.gate.prove
    monkeypatch.setattr(schedule.gate, "prove", lambda *a, **k: asked.append(str(a[0])) or prove(*a, **k))
    schedule.tile(tile, [2])
    assert asked and not any("scf.forall" in text for text in asked)


GLOBAL = "memref.global @g : memref<i32> = dense<0>\n"


def test_a_new_access_to_a_global_races():
    def write_back(op):
        name = {"name": ir.FlatSymbolRefAttr.get("g")}
        cell = ir.Operation.create("memref.get_global", [ir.Type.parse("memref<i32>")], [], name).result
        build.op("memref.store", [build.op("memref.load", [cell], [op.result.type]).result, cell])
        return ops.clone(op).results

    text = """func.func @f(%a: i32, %out: memref<4xi32>) {
      scf.forall (%i) in (4) {
        %r = arith.addi %a, %a : i32
        memref.store %r, %out[%i] : memref<4xi32>
      }
      return
    }"""
    assert stopped(GLOBAL + text, "arith.addi", write_back).kind == "race"


def swap_stores(op):
    first, second = (inner for inner in walk(ops.clone(op)) if inner.name == "memref.store")
    second.move_before(first)
    return []


def test_a_buffer_of_unknown_origin_may_be_a_global():
    text = """func.func @f(%a: i32, %b: i32, %c: i1) -> i32 {
      %g = memref.get_global @g : memref<i32>
      %alias = arith.select %c, %g, %g : memref<i32>
      scf.if %c {
        %again = memref.get_global @g : memref<i32>
        memref.store %a, %alias[] : memref<i32>
        memref.store %b, %again[] : memref<i32>
      }
      %r = memref.load %g[] : memref<i32>
      return %r : i32
    }"""
    stopped(GLOBAL + text, "scf.if", swap_stores)


TWO_STORES = """!v = {kind}
func.func private @get() -> !v
func.func @f(%a: i32, %b: i32, %c: i1, %m: memref<2xi32>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = {source}
  scf.if %c {{
    memref.store %a, %v[%c0] : !v
    memref.store %b, %v[%c1] : !v
  }}
  return
}}"""


def test_a_buffer_of_unknown_origin_may_overlap_itself_unless_it_is_dense():
    source = "memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [%c0] : memref<2xi32> to !v"
    stopped(TWO_STORES.format(kind="memref<2xi32, strided<[?]>>", source=source), "scf.if", swap_stores)
    dense = verif.Schedule(TWO_STORES.format(kind="memref<2xi32>", source="call @get() : () -> !v"))
    assert replace(dense, "scf.if", swap_stores).verdict.proved


GUARDED_LOAD = """func.func @f(%a: i32, %c: i1) -> i32 {{
  %m = memref.alloc() : memref<i32>
  memref.store %a, %m[] : memref<i32>
  {before}
  %r = scf.if %c -> i32 {{
    %x = memref.load {read}[] : memref<i32>
    scf.yield %x : i32
  }} else {{
    scf.yield %a : i32
  }}
  {after}
  return %r : i32
}}"""
FREE = "memref.dealloc %m : memref<i32>"
ALIAS = "%alias = arith.select %c, %m, %m : memref<i32>"


def hoist_load(op):
    loaded = ops.clone(ops.listed(ops.body(op))[0]).result
    otherwise = ops.terminator(op.regions[1].blocks[0]).operands[0]
    return build.op("arith.select", [op.operands[0], loaded, otherwise], [loaded.type]).results


@pytest.mark.parametrize(("read", "freed"), [("%m", "%m"), ("%alias", "%m"), ("%m", "%alias")])
def test_a_buffer_may_have_been_freed_where_the_old_ops_leave_it_alone(read, freed):
    before = f"{ALIAS}\nscf.if %c {{}} else {{ memref.dealloc {freed} : memref<i32> }}"
    schedule = verif.Schedule(GUARDED_LOAD.format(before=before, read=read, after=""))
    with pytest.raises(verif.Refused, match="freed"):
        replace(schedule, "scf.if:1", hoist_load)


def test_a_buffer_that_is_freed_later_is_live(monkeypatch):
    schedule = verif.Schedule(GUARDED_LOAD.format(before="", read="%m", after=FREE))
    assert replace(asks_only_locally(schedule, monkeypatch), "scf.if", hoist_load).verdict.proved


def test_the_op_inside_a_mask_is_not_judged_without_it():
    schedule = verif.Schedule("""!v = vector<4xf32>
    func.func @f(%t: tensor<?xf32>, %m: vector<4xi1>, %p: f32, %q: f32, %i: index) -> !v {
      %r = vector.mask %m { vector.transfer_read %t[%i], %p {in_bounds = [true]} : tensor<?xf32>, !v }
        : vector<4xi1> -> !v
      return %r : !v
    }""")
    other_padding = ops.body(schedule.find("func.func").op).arguments[3]
    with pytest.raises(verif.Refused, match="the mask is the op to replace"):
        replace(schedule, "vector.transfer_read", lambda op: ops.clone_with(op, [(2, other_padding)]).results)


def test_a_terminator_is_not_replaced():
    with pytest.raises(verif.Refused, match="a terminator cannot be replaced"):
        replace(verif.Schedule("func.func @f() { return }"), "func.return", lambda op: [])


DIGITS = """!t = tensor<8x8xindex>
func.func @f(%t: !t) -> !t {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%t : !t) {
  ^body(%old: index):
    %i = linalg.index 0 : index
    %high, %low = affine.delinearize_index %i into (4) : index, index
    %same = affine.linearize_index [%high, %low] by (4) : index
    linalg.yield %same : index
  } -> !t
  return %r : !t
}"""


def test_rewrites_inside_a_structured_op():
    schedule = verif.Schedule(DIGITS)
    assert schedule.fold_index_ops() == 1 and count(schedule, "affine.linearize_index") == 0

    def other_loop(op):
        return build.op("linalg.index", results=[op.result.type], dim=build.i64(1)).results

    stopped(DIGITS, "linalg.index", other_loop)


def test_a_loop_bound_that_divides_by_zero():
    schedule = verif.Schedule("""func.func @f(%a: i32, %out: memref<i32>) {
      %c0 = arith.constant 0 : index
      affine.for %i = 0 to affine_map<()[a, b] -> (a floordiv b)>()[%c0, %c0] {
        %r = arith.maxsi %a, %a : i32
        memref.store %r, %out[] : memref<i32>
      }
      return
    }""")
    assert replace(schedule, "arith.maxsi", lambda op: [op.operands[0]]).verdict.proved
