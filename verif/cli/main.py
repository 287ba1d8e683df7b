"""The `verif` command. It imports only the command that was asked for, so that starting costs little."""

import atexit
import gc
import os
import sys

#: Each name is a module of this package with `configure(parser)` and `run(arguments) -> exit code`.
COMMANDS = {
    "check": "prove or refute that AFTER refines BEFORE",
    "split": "split a structured op, once that is proved",
    "apply": "apply a Transform script or named rewrites, each step proved first",
    "opt": "stand in for mlir-opt, and check each pass",
    "run": "evaluate a function, or replay a counterexample",
    "hunt": "look for miscompiles in an mlir-opt, with generated programs",
    "model": "print iteration spaces, accesses and dependences, or draw them",
    "prove": "check the theorems behind the rewrites, or a certificate",
    "report": "sum up the verdicts that `verif opt --log` collected",
}

_BAD_USAGE = 2
_INTERRUPTED = 130
_BROKEN_PIPE = 141


def _usage() -> str:
    rows = "".join(f"  {name:8}{summary}\n" for name, summary in COMMANDS.items())
    return (
        "usage: verif COMMAND [ARGUMENTS]\n\n"
        "Proves MLIR tensor rewrites for every size and value.\n\n"
        f"commands:\n{rows}\n"
        "`verif COMMAND --help` explains one command, and `verif --version` prints the version.\n"
        "Exit codes: 0 proved, 1 refuted, 2 bad input, 3 unknown.\n"
    )


def main(argv: list[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if argv is None else argv) or [""]
    if name in ("-h", "--help", "help"):
        sys.stdout.write(_usage())
        return 0
    if name == "--version":
        from importlib.metadata import version

        print("verif", version("mlir-verif"))
        return 0
    if name not in COMMANDS:
        sys.stderr.write(f"verif: error: {name!r} is not a command; try {', '.join(COMMANDS)}\n" if name else _usage())
        return _BAD_USAGE
    return _run(name, rest) if argv is not None else _run_alone(name, rest)


def _run_alone(name: str, argv: list[str]) -> int:
    """In a process of our own. Collecting garbage among its modules, and taking them apart, is a fifth of a check."""
    code = None

    # Registered first, so that it runs after every other exit handler.
    @atexit.register
    def leave() -> None:
        if code is not None:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(code)

    gc.set_threshold(100_000)
    code = _run(name, argv)
    return code


def _run(name: str, argv: list[str]) -> int:
    import argparse
    from importlib import import_module

    from verif.core.errors import InputError

    # NumPy would start a thread for each core, which takes longer than a small proof, and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        command = import_module(f"verif.cli.{name}")
        parser = argparse.ArgumentParser(prog=f"verif {name}", description=command.__doc__, allow_abbrev=False)
        command.configure(parser)
        # A command that passes flags on to another program reads its own arguments.
        arguments = getattr(command, "parse_arguments", argparse.ArgumentParser.parse_args)(parser, argv)
        code = command.run(arguments)
        sys.stdout.flush()
        return code
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        return _BAD_USAGE
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more on its way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _BROKEN_PIPE
