"""Breaks the prover on purpose, by swapping in the code of a function whose source has been edited."""

import inspect
from contextlib import contextmanager
from importlib import import_module
from types import CodeType


def _functions(code, path=()):
    """The code of each function and method of a module, by its name."""
    for inner in code.co_consts:
        if isinstance(inner, CodeType) and not inner.co_name.startswith("<"):
            if inner.co_flags & inspect.CO_OPTIMIZED:
                yield (*path, inner.co_name), inner
            else:
                yield from _functions(inner, (*path, inner.co_name))


@contextmanager
def edited(name, old, new):
    """Run the block with `old`, which is part of one line of one function of `verif.NAME`, replaced by `new`."""
    module = import_module(f"verif.{name}")
    source = inspect.getsource(module)
    assert source.count(old) == 1, f"{name} has {old!r} {source.count(old)} times; update the table"
    sound, broken = (dict(_functions(compile(text, name, "exec"))) for text in (source, source.replace(old, new)))
    [path] = [path for path in broken if broken[path] != sound[path]]
    function = module
    for step in path:
        function = getattr(function, step)
    function = inspect.unwrap(function)
    original, function.__code__ = function.__code__, broken[path]
    try:
        yield
    finally:
        function.__code__ = original
