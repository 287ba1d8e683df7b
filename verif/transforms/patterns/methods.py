"""The pattern rewrites as methods of `Schedule`."""

from collections.abc import Iterable

from verif.mlir.bindings import walk
from verif.transforms.handles import Handle
from verif.transforms.patterns import sets
from verif.transforms.patterns.as_constant import Control, sole_user
from verif.transforms.patterns.driver import Pattern, apply_patterns
from verif.transforms.patterns.slice_through_collapse import LoopBuilder, for_loops, slice_through_collapse
from verif.transforms.session import Session


class PatternMethods(Session):
    """Each method rewrites the whole module, or the op `within` and all inside it, until nothing more is proved.

    It returns the number of applications. A match that is not proved raises nothing, and is added to `skipped`.
    """

    def apply_patterns(self, patterns: Iterable[Pattern], within: Handle | None = None) -> int:
        """Applies any mix of patterns, the caller's own among them, to one common fixed point."""
        root = self.module if within is None else self.handles.resolve(within)
        outcome = apply_patterns(self.gate, patterns, walk(root))
        self.skipped += outcome.skipped
        return outcome.applied

    def slice_through_collapse(self, within: Handle | None = None, *, loops: LoopBuilder = for_loops) -> int:
        """Replaces slices of a collapse_shape by slices of its source, stitched by the loops that `loops` builds."""
        return self.apply_patterns([slice_through_collapse(loops)], within)

    def fold_index_ops(self, within: Handle | None = None) -> int:
        """Cancels and simplifies delinearize_index and linearize_index."""
        return self.apply_patterns(sets.FOLD_INDEX_OPS, within)

    def expand_index_ops(self, within: Handle | None = None) -> int:
        """Lowers delinearize_index and linearize_index to arith ops."""
        return self.apply_patterns(sets.EXPAND_INDEX_OPS, within)

    def fold_subset_ops(self, within: Handle | None = None) -> int:
        """Folds slices into vector transfers, and insert_slice into the insertion that uses it."""
        return self.apply_patterns(sets.FOLD_SUBSET_OPS, within)

    def fold_subset_into_transfers(self, within: Handle | None = None) -> int:
        """Folds extract_slice into transfer_read, and insert_slice into transfer_write."""
        return self.apply_patterns(sets.FOLD_SUBSET_INTO_TRANSFERS, within)

    def merge_slices(self, within: Handle | None = None) -> int:
        """Merges consecutive extract_slice ops, and consecutive insert_slice ops."""
        return self.apply_patterns(sets.MERGE_SLICES, within)

    def bubble_up_slice(self, within: Handle | None = None) -> int:
        """Moves extract_slice above expand_shape and collapse_shape."""
        return self.apply_patterns(sets.BUBBLE_UP_SLICE, within)

    def drop_rank_expansion(self, within: Handle | None = None) -> int:
        """Drops an insert_slice that only adds unit dimensions, next to an extract_slice."""
        return self.apply_patterns(sets.DROP_RANK_EXPANSION, within)

    def fold_reshapes(self, within: Handle | None = None) -> int:
        """Folds reshapes that only add or drop unit dimensions into slices."""
        return self.apply_patterns(sets.FOLD_RESHAPES, within)

    def bubble_up_expand(self, within: Handle | None = None) -> int:
        """Moves expand_shape above collapse_shape."""
        return self.apply_patterns(sets.BUBBLE_UP_EXPAND, within)

    def fold_empty(self, within: Handle | None = None, *, single_use_only: bool = False) -> int:
        """Folds tensor.empty into the slices, reshapes and concatenations that use it."""
        return self.apply_patterns([sets.fold_empty(single_use_only)], within)

    def decompose_concat(self, within: Handle | None = None) -> int:
        """Replaces tensor.concat by insertions into an empty tensor."""
        return self.apply_patterns(sets.DECOMPOSE_CONCAT, within)

    def as_constant(self, within: Handle | None = None, *, control: Control = sole_user) -> int:
        """Replaces tensor.generate, and each tensor.pad that `control` accepts, by a constant."""
        return self.apply_patterns(sets.constants(control), within)
