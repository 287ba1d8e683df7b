"""`Schedule`: a module, and the proved steps that can be applied to it."""

from verif.transforms import registry
from verif.transforms.patterns.methods import PatternMethods
from verif.transforms.session import Session


class Schedule(
    PatternMethods,
    Session,
):
    """Each step is proved before it is applied. One that is not raises `Refused`, and leaves the module as it was."""

    def rewrite(self, *names: str) -> None:
        """Applies named rewrites, in order, wherever they are proved. Other matches are listed in `skipped`."""
        for rewrite in registry.lookup(names):
            rewrite.run(self)
