"""Which ops have an iteration space that can be cut into boxes."""

from verif.mlir.bindings import ir
from verif.transforms import ops
from verif.transforms.refused import Refused
from verif.transforms.structured.box import Space
from verif.transforms.structured.linalg_space import LinalgSpace, is_structured
from verif.transforms.structured.tensor_spaces import PackSpace, PadSpace, SoftmaxSpace

_OTHERS: dict[str, type[Space]] = {"tensor.pad": PadSpace, "linalg.pack": PackSpace, "linalg.softmax": SoftmaxSpace}


def has_space(op: ir.Operation) -> bool:
    return op.name in _OTHERS or is_structured(op)


def space_of(op: ir.Operation) -> Space:
    if not has_space(op):
        supported = ", ".join(_OTHERS)
        raise Refused.because(f"{ops.describe(op)} cannot be cut into parts; structured linalg ops and {supported} can")
    return _OTHERS.get(op.name, LinalgSpace)(op)
