"""The exceptions that callers are expected to handle."""


class InputError(ValueError):
    """A file or setting that cannot be used. The message gives the cause and the remedy."""


class Cancelled(Exception):
    """The caller asked for a running computation to stop."""
