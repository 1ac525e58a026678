"""The one exception that carries a message for the user."""


class PenwatchError(Exception):
    """A fault that the user can mend. Its text is one line that names the cause."""


class UnavailableError(PenwatchError):
    """Something that Penwatch depends on did not answer. The same request may work later."""
