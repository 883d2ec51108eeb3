"""PEP 249's classes, and below them one for each of the engine's kinds of error."""


class Warning(RuntimeWarning):
    """A notice: what is no error, such as rows that a file's reader passed over."""


class Error(Exception):
    """The base of Sluice's errors. The message names the cause and the place."""


class InterfaceError(Error):
    """A connection is closed, or has no result to fetch."""


class DatabaseError(Error):
    """A statement failed."""


class ProgrammingError(DatabaseError):
    """The statement is at fault."""


class OperationalError(DatabaseError):
    """Something outside the statement is at fault."""


class NotSupportedError(DatabaseError):
    """PEP 249's name for what Sluice raises as `UnsupportedError`."""


class IntegrityError(DatabaseError):
    """Never raised, since tables have no constraints."""


class InternalError(DatabaseError):
    """Never raised, since there are no transactions to fall out of step."""


class ParseError(ProgrammingError):
    """The text is not SQL."""


class BindError(ProgrammingError):
    """A name is unknown, or types do not fit."""


class UnsupportedError(NotSupportedError):
    """The input is valid, but Sluice does not support it."""


class DataError(DatabaseError):
    """A value overflowed, failed a cast or left a function's domain."""


class FileError(OperationalError):
    """A file is missing, unreadable or malformed."""


class BackendError(OperationalError):
    """A forced back end is absent, failed, or cannot run the query."""


class CancelledError(OperationalError):
    """The statement was interrupted."""
