import verif


def squarings(count):
    lines = [f"%v{k + 1} = arith.muli %v{k}, %v{k} : i32" for k in range(count)]
    return "\n".join(["func.func @f(%v0: i32) -> i1 {", *lines, _END.format(count)])


_END = "%one = arith.constant 1 : i32  %r = arith.cmpi eq, %v{}, %one : i32  return %r : i1 }}"


def test_repeated_squaring_stays_within_its_width():
    """Without its wraps, the value would have 2^40 digits."""
    assert verif.check(squarings(40), squarings(3), timeout=20).refuted


def test_high_powers_do_not_outlast_the_timeout():
    def loop(op):
        return f"""func.func @f(%a: memref<i32>) {{
          affine.for %i = 0 to 4 {{ affine.for %j = 0 to 5 {{
            %x = affine.load %a[] : memref<i32>
            %y = arith.{op} %x, %x : i32
            affine.store %y, %a[] : memref<i32>
          }} }}
          return
        }}"""

    assert verif.check(loop("addi"), loop("muli"), timeout=20).refuted
