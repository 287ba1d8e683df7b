"""The pattern rewrites by their names in `verif apply --rewrite`."""

from functools import partial

from verif.transforms.patterns.methods import PatternMethods as Methods
from verif.transforms.patterns.slice_through_collapse import forall_loop
from verif.transforms.registry import Rewrite

REWRITES = {
    "slice-through-collapse": Rewrite(
        "replace a slice of a collapse_shape by slices of its source, stitched with scf.for",
        Methods.slice_through_collapse,
    ),
    "slice-through-collapse-forall": Rewrite(
        "replace a slice of a collapse_shape by slices of its source, stitched with scf.forall",
        partial(Methods.slice_through_collapse, loops=forall_loop),
    ),
    "fold-index-ops": Rewrite("cancel and simplify delinearize_index and linearize_index", Methods.fold_index_ops),
    "expand-index-ops": Rewrite("lower delinearize_index and linearize_index to arith ops", Methods.expand_index_ops),
    "fold-subset-ops": Rewrite("fold slices into vector transfers and into insertions", Methods.fold_subset_ops),
    "fold-subset-into-transfers": Rewrite("fold slices into vector transfers", Methods.fold_subset_into_transfers),
    "merge-slices": Rewrite("merge consecutive extract_slice ops, and insert_slice ops", Methods.merge_slices),
    "bubble-up-slice": Rewrite("move extract_slice above expand_shape and collapse_shape", Methods.bubble_up_slice),
    "drop-rank-expansion": Rewrite("drop an insert_slice that only adds unit dimensions", Methods.drop_rank_expansion),
    "fold-reshapes": Rewrite("fold reshapes of unit dimensions into slices", Methods.fold_reshapes),
    "bubble-up-expand": Rewrite("move expand_shape above collapse_shape", Methods.bubble_up_expand),
    "fold-empty": Rewrite("fold tensor.empty into slices, reshapes and concatenations", Methods.fold_empty),
    "decompose-concat": Rewrite("replace tensor.concat by insertions into an empty tensor", Methods.decompose_concat),
    "as-constant": Rewrite("replace tensor.generate and tensor.pad of constants by a constant", Methods.as_constant),
}
