"""`Schedule`: a module, and the proved steps that can be applied to it."""

from verif.mlir.source import Source, parse
from verif.transforms import registry
from verif.transforms.patterns.methods import PatternMethods
from verif.transforms.structured.methods import StructuredMethods


class Schedule(StructuredMethods, PatternMethods):
    """Each step is proved before it is applied. One that is not raises `Refused`, and leaves the module as it was."""

    def rewrite(self, *names: str) -> None:
        """Applies named rewrites, in order, wherever they are proved. Other matches are listed in `skipped`."""
        for rewrite in registry.lookup(names):
            rewrite.run(self)

    def run_script(self, script: Source = None) -> None:
        """Runs a Transform-dialect script, or the one inside the module. Steps before a refused one stay applied."""
        from verif.transforms.script.driver import run_script

        run_script(self, None if script is None else parse(script))
