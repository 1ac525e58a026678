"""The exceptions that carry a message for the user. Each has a gRPC status of its own."""


class PenwatchError(Exception):
    """A fault that the user can mend. Its text is one line that names the cause."""


class UnavailableError(PenwatchError):
    """Something that Penwatch depends on did not answer. The same request may work later."""


class ModelChangedError(UnavailableError):
    """The version in use is no longer served, and another is."""


class LimitError(PenwatchError):
    """Too large, too many or too often."""


class NotFoundError(PenwatchError):
    pass


class UnauthenticatedError(PenwatchError):
    """The token is missing, unknown, expired or revoked."""


class ForbiddenError(PenwatchError):
    """The token lacks the role or the farm."""


class ConflictError(PenwatchError):
    """The request is sound, but something else must change first."""


class ExpiredError(PenwatchError):
    """The events after a cursor are no longer kept."""


class InternalError(PenwatchError):
    """A server failed in a way that it did not foresee. Its log has the cause."""
