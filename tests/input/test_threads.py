from concurrent.futures import ThreadPoolExecutor

import verif

SCALED = """
func.func @f(%a: tensor<?xi32>, %k: index) -> i32 {{
  %i = affine.apply affine_map<(d) -> ({index})>(%k)
  %r = tensor.extract %a[%i] : tensor<?xi32>
  return %r : i32
}}"""


def test_checks_in_threads_do_not_disturb_each_other():
    def verdict(n):
        before = SCALED.format(index=f"d mod {n + 2}")
        return verif.check(before, SCALED.format(index=f"(d + {n + 2 + n % 2}) mod {n + 2}")).verdict

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(verdict, range(16))) == ["proved", "refuted"] * 8
