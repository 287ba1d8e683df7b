"""The ways in which work stops short of an answer."""


class InputError(ValueError):
    """The user's input cannot be checked. The message is one line, and starts with its location where it has one."""


class Undecided(Exception):
    """A question stays open, so the verdict is *unknown*. The message says why."""


class Unsupported(Undecided):
    """An op, attribute or type has no model."""


class OutOfTime(Undecided):
    """The time allowed for this pair has passed."""
