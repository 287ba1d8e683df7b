"""The sets of patterns behind each named rewrite."""

from collections.abc import Sequence

from verif.transforms.patterns import as_constant, bubble_slice, drop_rank_expansion, fold_reshapes, simplify_basis
from verif.transforms.patterns.bubble_expand import bubble_expand
from verif.transforms.patterns.cancel_delinearize import cancel_delinearize
from verif.transforms.patterns.cancel_linearize import cancel_linearize, cancel_weighted_sum
from verif.transforms.patterns.decompose_concat import decompose_concat
from verif.transforms.patterns.driver import Pattern
from verif.transforms.patterns.expand_index import expand_index_op
from verif.transforms.patterns.fold_empty import fold_empty as fold_empty
from verif.transforms.patterns.fold_transfers import fold_extract_into_read, fold_insert_into_write
from verif.transforms.patterns.merge_slices import merge_extracts, merge_inserts

# Cancelling comes before dropping, which could take away a digit that a cancellation needs.
FOLD_INDEX_OPS = (
    simplify_basis.fold_constants,
    cancel_delinearize,
    cancel_linearize,
    cancel_weighted_sum,
    simplify_basis.drop_unit_basis,
    simplify_basis.drop_leading_zero,
)
EXPAND_INDEX_OPS = (expand_index_op,)
FOLD_SUBSET_INTO_TRANSFERS = (fold_extract_into_read, fold_insert_into_write)
FOLD_SUBSET_OPS = (*FOLD_SUBSET_INTO_TRANSFERS, merge_inserts)
MERGE_SLICES = (merge_extracts, merge_inserts)
BUBBLE_UP_SLICE = (bubble_slice.bubble_through_expand, bubble_slice.bubble_through_collapse)
DROP_RANK_EXPANSION = (drop_rank_expansion.extract_of_rank_expansion, drop_rank_expansion.rank_expansion_of_extract)
FOLD_RESHAPES = (fold_reshapes.reshape_of_extract, fold_reshapes.insert_of_reshape)
BUBBLE_UP_EXPAND = (bubble_expand,)
DECOMPOSE_CONCAT = (decompose_concat,)


def constants(control: as_constant.Control = as_constant.sole_user) -> Sequence[Pattern]:
    return as_constant.generate_as_constant, as_constant.pad_as_constant(control)
