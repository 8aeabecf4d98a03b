"""What the client raises. The messages are the program's own."""


class Error(Exception):
    """The program failed, refused a request, or could not be reached."""


class InvalidArgument(Error, ValueError):
    """An argument is wrong, or asks for more than a limit allows."""


class NotFound(Error, LookupError):
    """There is no such run, host, track or slice."""


class CaptureError(Error):
    """A capture gave no profile."""


class TraceWarning(UserWarning):
    """Some of a trace's data was lost or guessed."""
