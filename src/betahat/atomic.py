"""Writing a file so that its final name holds either the old content or all of the new."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from betahat.errors import FileError


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """An empty temporary sibling of `path`, with its extension, that replaces it if the block succeeds.

    A file that is replaced keeps its permissions, and a symbolic link keeps pointing at it.
    """
    name = os.fspath(path)
    target = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111 (pathlib raises on "~$book.xlsx")
    temporary = target.parent / f".betahat-{os.urandom(6).hex()}{target.suffix}"
    try:
        _check(target, name)
        temporary.touch(exist_ok=False)
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    except OSError as error:
        raise FileError("files.cannot_write", path=name, reason=error.strerror or str(error)) from error
    finally:
        with suppress(OSError):
            temporary.unlink()


def _check(target: Path, name: str) -> None:
    if not target.parent.is_dir():
        raise FileError("files.no_folder", path=name, folder=str(target.parent))
    if target.exists() and not target.is_file():
        raise FileError("files.not_a_file", path=name)
    # Renaming needs only the folder's permission, so it would replace a protected file.
    if target.exists() and not os.access(target, os.W_OK):
        raise FileError("files.read_only", path=name)
