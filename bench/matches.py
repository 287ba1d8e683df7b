"""How the time of the pattern driver grows with the number of matches in one function."""

from collections.abc import Iterator
from functools import partial

import verif
from bench.measuring import Row, Setup, in_one_worker, spelled, timed

_SECONDS = 300

# Each match has its own constants, so that no two are the same question to the prover.
_MATCHES = {
    "merge-slices": """
  %a{k} = tensor.extract_slice %t{k}[{k}, %i] [8, 8] [1, 1] : tensor<?x?xf32> to tensor<8x8xf32>
  %b{k} = tensor.extract_slice %a{k}[1, %j] [4, 4] [1, 1] : tensor<8x8xf32> to tensor<4x4xf32>
  %t{next} = tensor.insert_slice %b{k} into %t{k}[0, {k}] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<?x?xf32>""",
    "fold-index-ops": """
  %a{k}:3 = affine.delinearize_index %i into (%j, {base}) : index, index, index
  %b{k} = affine.linearize_index [%a{k}#0, %a{k}#1, %a{k}#2] by (%j, {base}) : index
  %t{next} = tensor.insert %x into %t{k}[%b{k}, %j] : tensor<?x?xf32>""",
    "slice-through-collapse": """
  %a{k} = tensor.collapse_shape %u [[0, 1], [2]] : tensor<?x7x4xf32> into tensor<?x4xf32>
  %b{k} = tensor.extract_slice %a{k}[{k}, 0] [4, 4] [2, 1] : tensor<?x4xf32> to tensor<4x4xf32>
  %t{next} = tensor.insert_slice %b{k} into %t{k}[0, {k}] [4, 4] [1, 1] : tensor<4x4xf32> into tensor<?x?xf32>""",
}


def program(rewrite: str, matches: int) -> str:
    body = "".join(_MATCHES[rewrite].format(k=k, next=k + 1, base=k + 2) for k in range(matches))
    arguments = "%t0: tensor<?x?xf32>, %u: tensor<?x7x4xf32>, %x: f32, %i: index, %j: index"
    return f"func.func @f({arguments}) -> tensor<?x?xf32> {{{body}\n  return %t{matches} : tensor<?x?xf32>\n}}"


def growth(_: Setup) -> Iterator[Row]:
    for rewrite in _MATCHES:
        # Three matches come first, or imports would count against the small case, and flatter the ratio.
        many, few = (
            in_one_worker([partial(timed, _apply, rewrite, count) for count in (3, matches)], _SECONDS)[1]
            for matches in (1000, 100)
        )
        measure = f"`{rewrite}` on 1,000 matches in a function to 100"
        yield Row(measure, many.seconds / few.seconds, spelled(many, few), 12, decided=many.decided and few.decided)


def _apply(rewrite: str, matches: int) -> str:
    """Parses, rewrites with every proof, and prints."""
    schedule = verif.Schedule(program(rewrite, matches))
    schedule.rewrite(rewrite)
    str(schedule)
    return "proved" if len(schedule.verdicts) == matches else "unknown"
