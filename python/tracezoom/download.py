"""An answer that is a file."""

from __future__ import annotations

import gzip
import io
import os
import shutil
from pathlib import Path

from tracezoom.errors import InvalidArgument


class Download(io.BufferedReader):
    """A binary file that is computed as it is read.

    Reading raises `tracezoom.Error` if it is cut short. Closing it early cancels the rest.
    """

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Writes it to a new file, whole or not at all, with gzip if the name ends in .gz."""
        path = Path(path)
        with self:
            if path.suffix == ".zst":
                raise InvalidArgument("only `tracezoom export` writes .zst. Choose .gz")
            file = gzip.open(path, "xb", 1) if path.suffix == ".gz" else path.open("xb")
            try:
                with file:
                    shutil.copyfileobj(self, file)
            except BaseException:
                path.unlink()
                raise
        return path
