"""How the time of the pattern driver grows with the number of matches in one function."""

import json
import time

from verif.transforms.schedule import Schedule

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


def seconds(rewrite: str, matches: int) -> float:
    """Processor time to parse, rewrite with every proof, and print."""
    text, start = program(rewrite, matches), time.process_time()
    schedule = Schedule(text)
    schedule.rewrite(rewrite)
    str(schedule)
    elapsed = time.process_time() - start
    if len(schedule.verdicts) != matches:
        raise RuntimeError(f"{rewrite} applied {len(schedule.verdicts)} times to {matches} matches")
    return elapsed


def measure(few: int = 100, many: int = 1000) -> dict[str, dict[str, float]]:
    """For each of three rewrites, the seconds for `few` and for `many` matches, and their ratio."""
    results = {}
    for rewrite in _MATCHES:
        seconds(rewrite, 3)  # Imports would otherwise count against the small case, and flatter the ratio.
        short, long = seconds(rewrite, few), seconds(rewrite, many)
        results[rewrite] = {"few": round(short, 3), "many": round(long, 3), "ratio": round(long / short, 2)}
    return results


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
