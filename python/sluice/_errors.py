class Error(Exception):
    """The base of Sluice's errors. The message names the cause and the place."""


class ParseError(Error):
    """The text is not SQL."""


class BindError(Error):
    """A name is unknown, or types do not fit."""


class UnsupportedError(Error):
    """The input is valid, but Sluice does not support it."""


class DataError(Error):
    """A value overflowed, failed a cast or left a function's domain."""


class FileError(Error):
    """A file is missing, unreadable or malformed."""


class BackendError(Error):
    """A forced back end is absent, failed, or cannot run the query."""


class CancelledError(Error):
    """The statement was interrupted."""
