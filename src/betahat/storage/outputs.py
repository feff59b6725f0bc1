"""Making sure, before any work, that each output can be written and replaces nothing that is in use."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from betahat.atomic import atomic_path
from betahat.errors import FileError
from betahat.sources.listing import list_files

STREAM = "-"  # standard input or output


class _Rehearsed(Exception):
    """Leaves an atomic write before it replaces anything."""


def check_outputs(outputs: Iterable[str], inputs: Iterable[str]) -> None:
    """Refuse an output that is, under any name, an input or another output. An input may be a glob."""
    files = [output for output in outputs if output != STREAM]
    read = {mark: name for name in inputs for mark in _input_marks(name)} if files else {}
    written: dict[object, str] = {}
    for output in files:
        mark = _mark(output)
        if mark in read:
            raise FileError("storage.output_is_input", path=output, other=read[mark])
        if mark in written:
            raise FileError("storage.output_twice", path=output, other=written[mark])
        written[mark] = output
        with suppress(_Rehearsed), atomic_path(output):
            raise _Rehearsed


def _mark(name: str) -> object:
    """What all names of one file share: its number if it exists, else its full path in any case."""
    path = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111 (pathlib raises on "~$book.xlsx")
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return str(path).casefold()


def _input_marks(name: str) -> Iterator[object]:
    if name == STREAM:
        with suppress(OSError, ValueError, AttributeError):  # it may be closed, or no real file
            status = os.fstat(sys.stdin.fileno())
            yield status.st_dev, status.st_ino
        return
    with suppress(FileError):  # reading it will say what is wrong
        yield from (_mark(file.path) for file in list_files(name))
