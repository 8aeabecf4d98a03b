"""A thin client of the tracezoom program, which does all the computing.

    with tracezoom.open("logs") as run:
        print(run.stats(kind="device"))

The package loads no native library, so it cannot clash with those of JAX or TensorFlow.
"""

from tracezoom.errors import CaptureError, Error, InvalidArgument, NotFound, TraceWarning
from tracezoom.recording import Recording, capture
from tracezoom.run import Run, open
from tracezoom.server import Server

__all__ = [
    "CaptureError",
    "Error",
    "InvalidArgument",
    "NotFound",
    "Recording",
    "Run",
    "Server",
    "TraceWarning",
    "capture",
    "open",
]
