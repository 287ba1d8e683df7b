"""Script ops that change the module, each mapped to the `Schedule` method that does the same."""

from collections.abc import Callable, Iterable, Sequence

from verif.core.errors import InputError
from verif.mlir.bindings import ir, walk
from verif.transforms import build, index, ops
from verif.transforms.handles import Handle
from verif.transforms.patterns import sets
from verif.transforms.patterns.driver import Pattern
from verif.transforms.refused import Refused
from verif.transforms.script import foreign
from verif.transforms.script.state import Payload, State, is_parameter, setting, step
from verif.transforms.structured import sizes
from verif.transforms.structured.decompose import can_decompose, decompose_pad
from verif.transforms.structured.methods import Tiled
from verif.transforms.structured.spaces import has_space

_SETS: dict[str, Callable[[ir.Operation], Sequence[Pattern]]] = {
    "linalg.decompose_pad": lambda _: [decompose_pad],
    "tensor.bubble_up_extract_slice": lambda _: sets.BUBBLE_UP_SLICE,
    "tensor.decompose_concat": lambda _: sets.DECOMPOSE_CONCAT,
    "tensor.drop_redundant_insert_slice_rank_expansion": lambda _: sets.DROP_RANK_EXPANSION,
    "tensor.fold_tensor_empty": lambda op: [sets.fold_empty(setting(op, "fold_single_use_only", False))],
    "tensor.fold_tensor_subset_ops": lambda _: sets.FOLD_SUBSET_OPS,
    "tensor.fold_tensor_subset_ops_into_vector_transfers": lambda _: sets.FOLD_SUBSET_INTO_TRANSFERS,
    "tensor.merge_consecutive_insert_extract_slice": lambda _: sets.MERGE_SLICES,
    "tensor.reassociative_reshape_folding": lambda _: sets.FOLD_RESHAPES,
    "tensor.rewrite_as_constant": lambda op: (
        sets.constants(lambda _: True) if setting(op, "aggressive") else sets.constants()
    ),
}
#: For the name of an op in a `transform.apply_patterns` region: its patterns, given that op.
_PATTERNS = {f"transform.apply_patterns.{name}": patterns for name, patterns in _SETS.items()}
#: How often our patterns and MLIR's take turns when one op lists both.
_ROUNDS = 8


def _targets(state: State, op: ir.Operation) -> list[Handle]:
    return state.items(op.operands[0])


def _columns(rows: Iterable[Sequence[object]], op: ir.Operation) -> list[Payload]:
    """One row of results for each target, as one payload for each result."""
    padded = [[*row, *[None] * len(op.results)] for row in rows]
    return [[row[number] for row in padded] for number in range(len(op.results))]


def _with_loops(tilings: Iterable[Tiled], op: ir.Operation) -> list[Payload]:
    return _columns(([tiled.op, *tiled.loops] for tiled in tilings), op)


def _can_tile(state: State, op: ir.Operation) -> bool:
    """MLIR tiles some ops that we do not."""
    return all(has_space(target.op) for target in _targets(state, op))


@step("structured.split")
def _split(state: State, op: ir.Operation) -> list[Payload]:
    dim, static, dynamic = setting(op, "dimension"), setting(op, "static_chunk_sizes"), list(op.operands)[1:]
    if setting(op, "multiway"):
        chunks = state.numbers(dynamic[0]) if dynamic else [static]
        *parts, rest = state.schedule.split_many(state.only(op.operands[0]), dim, chunks)
        return [parts if rest is None else [*parts, rest]]
    targets = _targets(state, op)
    points = state.for_each(len(targets), [static], dynamic)
    halves = [state.schedule.split(target, dim, point) for target, (point,) in zip(targets, points)]
    return [[half[side] for side in (0, 1) for half in halves]]


@step("structured.tile_using_for")
def _tile_using_for(state: State, op: ir.Operation) -> list[Payload] | None:
    if any(ops.integers(op, "scalable_sizes")) or not _can_tile(state, op):
        return None
    targets, order = _targets(state, op), ops.integers(op, "interchange")
    rows = state.for_each(len(targets), ops.integers(op, "static_sizes"), list(op.operands)[1:])
    return _with_loops((state.schedule.tile(target, row, order) for target, row in zip(targets, rows)), op)


@step("structured.tile_using_forall")
def _tile_using_forall(state: State, op: ir.Operation) -> list[Payload] | None:
    if not _can_tile(state, op):
        return None
    targets, (_, threads, widths, packed_threads, packed_widths) = _targets(state, op), ops.segments(op)

    def rows(name: str, dynamic: list[ir.Value], packed: list[ir.Value]) -> list[list[int | Handle]]:
        if packed:
            return [state.numbers(packed[0])] * len(targets)
        return state.for_each(len(targets), ops.integers(op, name), dynamic)

    given = zip(rows("static_tile_sizes", widths, packed_widths), rows("static_num_threads", threads, packed_threads))
    mapping = ops.attributes(op).get("mapping")
    tile = state.schedule.tile_forall
    return _with_loops((tile(each, w, threads=t, mapping=mapping) for each, (w, t) in zip(targets, given)), op)


@step("structured.fuse")
def _fuse(state: State, op: ir.Operation) -> list[Payload] | None:
    if not _can_tile(state, op):
        return None
    targets, (_, widths, order) = _targets(state, op), ops.segments(op)
    rows = state.for_each(len(targets), ops.integers(op, "static_tile_sizes"), widths)
    orders = state.for_each(len(targets), ops.integers(op, "static_tile_interchange"), order)
    forall, cleanup = bool(setting(op, "use_forall")), bool(setting(op, "apply_cleanup"))
    tilings = []
    for target, row, dims in zip(targets, rows, orders):
        interchange = [dim for dim in dims if isinstance(dim, int)]
        if interchange != dims:
            raise InputError("the interchange must be known before the program runs")
        tilings.append(state.schedule.tile_and_fuse(target, row, interchange, forall=forall, cleanup=cleanup))
    return _with_loops(tilings, op)


@step("structured.fuse_into_containing_op")
def _fuse_into_containing_op(state: State, op: ir.Operation) -> list[Payload] | None:
    waiting, loop = list(dict.fromkeys(_targets(state, op))), state.only(op.operands[1])
    inside = set(walk(loop.op)) | {producer.op for producer in waiting}

    def is_sliced(producer: Handle) -> bool:
        users = [user for result in producer.op.results for user in ops.users(result) if user in inside]
        return has_space(producer.op) and all(user.name == "tensor.extract_slice" or user == loop.op for user in users)

    if (len(waiting) == 1 and not is_sliced(waiting[0])) or not _can_tile(state, op):
        return None  # MLIR copies a producer that is used whole.
    fused: list[Handle] = []
    # A producer that only feeds another one is sliced in the loop once that other one has been fused.
    while waiting:
        last = next(each for each in waiting if not any(ops.precedes(each.op, other.op) for other in waiting))
        fused += state.schedule.fuse_into(last, loop)
        waiting = [each for each in waiting if each is not last and not each.stale]
    return [fused, [loop]]


def _as_results(state: State, op: ir.Operation, target: Handle, numbers: Sequence[index.Index]) -> Payload:
    """Parameters, or handles to the ops that compute the numbers, as the type of the op's results asks."""
    if not is_parameter(op.results[0]):
        return [state.schedule.handles.of(made) for made in sizes.computed(state.schedule.gate, target.op, numbers)]
    static = [build.i64(number) for number in numbers if isinstance(number, int)]
    if len(static) != len(numbers):
        raise InputError(f"{ops.describe(target.op)} has a dynamic extent, so its tile sizes cannot be parameters")
    return static


@step("structured.multitile_sizes")
def _multitile_sizes(state: State, op: ir.Operation) -> list[Payload]:
    given = [setting(op, name) for name in ("dimension", "target_size", "divisor")]
    return _columns(
        [_as_results(state, op, each, sizes.multi_sizes(each.op, *given)) for each in _targets(state, op)], op
    )


@step("structured.continuous_tile_sizes")
def _continuous_tile_sizes(state: State, op: ir.Operation) -> list[Payload]:
    target = state.only(op.operands[0])
    widths, chunks = zip(*sizes.continuous_sizes(target.op, setting(op, "dimension"), setting(op, "target_size")))
    both = _as_results(state, op, target, [*widths, *chunks])
    return [both[: len(widths)], both[len(widths) :]]


@step("loop.peel")
def _peel(state: State, op: ir.Operation) -> list[Payload]:
    peel, front = state.schedule.peel_loop, setting(op, "peel_front")
    rows = [peel(loop, "first" if front else "partial") for loop in _targets(state, op)]
    if setting(op, "fail_if_already_divisible") and any(peeled is None for _, peeled in rows):
        raise Refused.because("the step already divides the loop's range")
    return _columns(rows, op)


@step("structured.generalize")
def _generalize(state: State, op: ir.Operation) -> list[Payload]:
    return [[state.schedule.generalize(target) for target in _targets(state, op)]]


@step("structured.decompose")
def _decompose(state: State, op: ir.Operation) -> list[Payload]:
    targets = _targets(state, op)
    # Scripts hand over every linalg op of a module, and expect those that do not fit to stay.
    fitting = [target for target in targets if can_decompose(target.op)] or targets
    state.schedule.notes += [f"{ops.describe(t.op)} has no 1-D form" for t in targets if t not in fitting]
    return [[state.schedule.decompose(target) for target in fitting]]


@step("tensor.make_loop_independent")
def _make_loop_independent(state: State, op: ir.Operation) -> list[Payload]:
    return [[state.schedule.make_independent(target, setting(op, "num_loops")) for target in _targets(state, op)]]


@step("apply_patterns")
def _apply_patterns(state: State, op: ir.Operation) -> list[Payload] | None:
    listed = [entry for block in op.regions[0].blocks for entry in ops.listed(block)]
    patterns = [each for entry in listed if entry.name in _PATTERNS for each in _PATTERNS[entry.name](entry)]
    if not patterns:
        return None
    theirs = setting(op, "apply_cse") or any(entry.name not in _PATTERNS for entry in listed)
    targets = state.values[op.operands[0]]
    for turn in range(_ROUNDS if theirs else 1):
        live = state.live()
        applied = sum(state.schedule.apply_patterns(patterns, each) for each in targets if each and not each.stale)
        state.drop_erased(live)
        if not theirs or (turn and not applied):
            break
        foreign.run(state, op, without=_PATTERNS.keys(), also=targets)
    return []
