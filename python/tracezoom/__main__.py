"""The commands `tracezoom`, `capture_tpu_profile` and `python -m tracezoom`."""

import os
import signal
import sys
from typing import NoReturn

from tracezoom import program
from tracezoom.errors import Error


def _become_program(*arguments: str) -> NoReturn:
    # Python ignores these signals, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execve(program.path(), ["tracezoom", *arguments], program.environment())
    except (Error, OSError) as error:
        sys.exit(f"error: {error}")


def main() -> None:
    if sys.argv[1:2] == ["sql"]:
        from tracezoom import sql_command

        sys.exit(sql_command.main(sys.argv[2:]))
    _become_program(*sys.argv[1:])


def capture_tpu_profile() -> None:
    _become_program("capture", *sys.argv[1:])


if __name__ == "__main__":
    main()
