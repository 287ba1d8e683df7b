import gc
import io
import subprocess
import sys

import pytest
from commandline import doubling
from hypothesis import given, settings
from hypothesis import strategies as st

from verif import InputError
from verif.mlir import text
from verif.mlir.bindings import ir, where
from verif.mlir.source import argument_names, functions, parse, read

CLEAN = doubling()


def places(function):
    return [where(op.location) for op in function.regions[0].blocks[0].operations]


def message(source, name="a.mlir"):
    with pytest.raises(InputError) as caught:
        read(source, name)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        "\ufeff" + CLEAN,
        CLEAN.rstrip(),
        CLEAN.replace("{\n", '{ // größe ((( "\n').encode(),
        CLEAN.replace("{\n", "{ // größe\n").encode("latin-1"),
        CLEAN.replace("%a: i32", '%a: i32 loc("m.py":1:1)').replace(" : i32\n", " : i32 loc(#l)\n") + '#l = loc("x")',
        CLEAN.replace(" : i32\n", ' : i32 loc(fused<"a)">["m.py":9:9, callsite("b" at "c")])\n'),
        CLEAN + "// -----\n// nothing more\n",
    ],
)
def test_files_as_people_save_them_read_like_a_clean_one(saved):
    module = parse(saved, "my file.mlir")
    assert str(module) == str(parse(CLEAN))
    assert places(functions(module)["f"]) == ["my file.mlir:2:8", "my file.mlir:3:3"]
    assert argument_names(functions(module)["f"]) == ["%a"]


def test_generic_form_bytecode_and_modules_of_another_context(tmp_path):
    module, bytecode = parse(CLEAN), io.BytesIO()
    module.write_bytecode(bytecode)
    (path := tmp_path / "a b.mlirbc").write_bytes(bytecode.getvalue())
    foreign = ir.Module.parse(CLEAN, ir.Context())
    for source in (module.get_asm(print_generic_op_form=True), path, foreign, foreign.body.operations[0]):
        assert str(parse(source)) == str(module)


def test_a_location_that_is_part_of_the_program_stays():
    printed = str(parse('"a.b"() {at = loc("x"), t = #a.t<k loc(y)>, s = " loc(z)"} : () -> () loc("w")'))
    assert all(part in printed for part in ('loc("x")', "k loc(y)", '" loc(z)"'))


def test_chunks_keep_their_lines_and_may_repeat_a_name():
    source = CLEAN + "\n  // -----  \n" + doubling("g") + CLEAN
    first, second = read(source, "a.mlir")
    assert places(functions(first)["f"])[0] == "a.mlir:2:8"
    assert places(functions(second)["f"])[0] == "a.mlir:12:8"
    with pytest.raises(InputError, match=r"a\.mlir:7:1: expected one module"):
        parse(source, "a.mlir")


def test_functions_of_nested_modules_have_distinct_names():
    source = f"{CLEAN} func.func private @declared() module @inner {{ {CLEAN} {doubling('g')} }}"
    assert list(functions(parse(source))) == ["f", "inner::f", "g"]


def test_a_function_keeps_its_module_alive():
    function = functions(parse(f"module {{ {CLEAN} }}"))["f"]
    functions(parse(doubling("other")))
    gc.collect()
    assert "arith.addi" in str(function)


def test_errors_are_located(tmp_path):
    assert message(CLEAN + "// -----\n" + CLEAN.replace("%a, %a", "%a, %b")).startswith("a.mlir:7:23: ")
    assert message(CLEAN.replace("-> i32", "-> i64")).startswith("a.mlir:3:3: ")
    assert message(tmp_path / "none.mlir", None) == f"{tmp_path}/none.mlir: cannot be read: No such file or directory"
    assert "UTF-8" in message(CLEAN.encode("utf-16"))
    assert "pathlib.Path" in message("kernel.mlir")
    assert message(text.BYTECODE_MAGIC + b"\1\2").startswith("a.mlir")


def test_syntax_of_another_version_says_how_to_convert():
    old = "func.func @f() {\n  %t = linalg.init_tensor [4] : tensor<4xf32>\n  return\n}"
    assert message(old).startswith("a.mlir:2:8: ")
    assert "--mlir-print-op-generic" in message(old)


@pytest.mark.parametrize(
    "deep",
    [
        lambda n: "module {" * n + "}" * n,
        lambda n: '"a.b"() {x = ' + "[" * n + "]" * n + "} : () -> ()",
        lambda n: '"a.b"() : () -> ' + "tuple<" * n + ">" * n,
        lambda n: "#m = affine_map<(d) -> (" + "(" * n + "d" + ")" * n + ")>",
        lambda n: "#m = affine_map<(d) -> (" + "-" * n + "d)>",
        lambda n: "#m = affine_map<(d)[s] -> (d" + "\tfloordiv s" * n + ")>",
    ],
)
def test_nesting_beyond_the_limit_is_refused_before_the_parser_sees_it(deep):
    assert len(read(deep(200))) == 1
    refusal = message("\n\n" + deep(100_000))
    assert refusal.startswith("a.mlir:3: ")
    assert "limit" in refusal


def test_aliases_count_as_nesting():
    def chain(length):
        return "!t0 = i1\n" + "".join(f"!t{k + 1} = tuple<!t{k}>\n" for k in range(length))

    assert len(read(chain(200))) == 1
    assert message(chain(1000)).startswith("a.mlir:258: aliases are nested")


def test_a_file_beyond_the_size_limit_is_not_read(tmp_path):
    with open(path := tmp_path / "huge.mlir", "wb") as file:
        file.truncate(text.MAX_BYTES + 1)
    assert "larger than 1024 MiB" in message(path)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.integers(0, len(CLEAN)), st.lists(st.sampled_from([*'()<>{}"\\\n\0é', " loc(", "// -----", "//"]), max_size=5)
)
def test_damaged_text_is_read_or_refused_by_name(position, junk):
    try:
        modules = read(CLEAN[:position] + "".join(junk) + CLEAN[position:], "a.mlir")
    except InputError as error:
        assert str(error).startswith("a.mlir:")
    else:
        assert all(module.verify() for module in modules)


def test_every_dialect_that_has_a_meaning_is_found_by_the_parser():
    """In a new process, where nothing else has loaded it. An op of a dialect that is not found goes unverified."""
    code = """
from verif.mlir import dialects, bindings, translator
for name in {name.partition(".")[0] for name in translator.MEANINGS if "." in name}:
    bindings.context.cache_clear()
    bindings.context().get_dialect_descriptor(name)
    print(name)
"""
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"index", "arith", "shape", "vector"} <= set(found)
