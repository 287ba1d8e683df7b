"""Buffers, and views of them that alias."""

from verif.hunt.programs import views
from verif.hunt.programs.draft import Draft, Shaped, Value, commas
from verif.hunt.programs.expressions import applied, fitted

#: An extent that holds every counter of a generated loop, with room for an offset.
ROOMY = 12


def buffers(d: Draft, rank: int) -> None:
    """A few for loops to work on, so few that they meet. Most have this rank."""
    for number in range(d.pick((1, 2, 2, 3, 3, 4))):
        type = d.shaped("memref", [ROOMY] * (d.between(0, 2) if d.chance(0.25) else rank))
        if number and d.chance(0.3):
            _allocated(d, type)
        else:
            d.argument(type)
    if d.chance(0.08):
        views.sliced(d, d.pick(d.of_kind("memref")))


def _allocated(d: Draft, type: Shaped) -> Value:
    return d.op(f"memref.{d.pick(('alloc', 'alloca'))}({views.open_sizes(d, type)}) : {type}", type)


def copy_of(d: Draft, source: Value) -> Value:
    copy = _allocated(d, source.type)
    d.emit(f"memref.copy {source}, {copy} : {source.type} to {source.type}")
    return copy


def load(d: Draft, source: Value, index: Value | None = None) -> Value:
    return d.op(f"memref.load {_place(d, source, index)}", d.element)


def store(d: Draft, value: Value, target: Value, index: Value | None = None) -> None:
    d.emit(f"memref.store {value}, {_place(d, target, index)}")


def _place(d: Draft, buffer: Value, index: Value | None) -> str:
    if index is None:
        return f"{buffer}[{views.position(d, buffer.type)}] : {buffer.type}"
    indices = []
    for size in buffer.type.sizes:
        chosen = index if d.chance(0.6) else d.pick(d.of_kind("index"))
        inside = fitted(chosen, size)
        moved = f"affine.apply {applied([inside], [chosen])}"
        indices.append(chosen if inside == chosen else d.op(moved, "index", inside.low, inside.high))
    return f"{buffer}[{commas(indices)}] : {buffer.type}"


def program(d: Draft) -> None:
    first = d.argument(d.shaped("memref", [d.size() + 1 for _ in range(d.between(1, 3))]))
    if d.chance(0.25):
        copy_of(d, first)
    for _ in range(d.between(1, 3)):
        step = d.pick((views.sliced, views.sliced, views.sliced, views.collapsed, views.expanded, views.cast))
        step(d, d.recent(d.of_kind("memref")))
    for _ in range(d.between(1, 4)):
        view = d.recent(d.of_kind("memref"))
        match d.pick(("load", "load", "store", "store", "copy", "dim")):
            case "load" if all(view.type.sizes):
                d.results.append(load(d, view))
            case "store" if all(view.type.sizes):
                store(d, d.datum(), view)
            case "dim" if view.type.sizes:
                dim = d.constant(d.between(0, len(view.type.sizes) - 1))
                d.results.append(d.op(f"memref.dim {view}, {dim} : {view.type}", "index"))
            case _:
                source, target = d.shuffled([view, d.argument(d.shaped("memref", view.type.sizes))])
                d.emit(f"memref.copy {source}, {target} : {source.type} to {target.type}")
