"""A file's bytes: finding them, noticing when they change, and wording a failure to read them."""

import gzip
import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from betahat.errors import BetahatError, FileError, suggestion


class Stored:
    """A local file that can be read many times. A pipe is first copied to a private temporary file."""

    def __init__(self, name: str) -> None:
        self.name = name
        if re.match(r"[A-Za-z][\w+.-]+://", name):
            raise FileError("files.url", path=name)
        # Path.expanduser raises on "~$book.xlsx".
        self.path = Path(os.path.expanduser(name)).absolute()  # noqa: PTH111
        self.suffix = Path(self.path.name.lower().removesuffix(".gz")).suffix
        with self.failing():
            self._locate()
            self.stamp = self._stat()
            self.size = self.stamp[0]
            with self.path.open("rb") as stream:
                self.magic = stream.read(16)
        self.gzipped = self.magic.startswith(b"\x1f\x8b")
        if not self.magic:
            raise FileError("files.empty", path=name)

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes, decompressed."""
        with self.failing(), gzip.open(self.path) if self.gzipped else self.path.open("rb") as stream:
            yield cast(BinaryIO, stream)

    def expanded_size(self) -> int:
        """Roughly how many bytes `open` gives."""
        if not self.gzipped:
            return self.size
        with self.failing(), self.path.open("rb") as packed, gzip.open(packed) as stream:
            return len(stream.read(1 << 22)) * self.size // packed.tell()

    def check_unchanged(self) -> None:
        """Refuse to go on if the file is not the one that was opened."""
        with self.failing():
            if not self.path.exists() or self._stat() != self.stamp:
                raise FileError("files.changed", path=self.name)

    @contextmanager
    def failing(self, *kinds: type[BaseException]) -> Iterator[None]:
        """Turn the system's errors, and a library's errors of these `kinds`, into a `FileError`."""
        damage: tuple[type[BaseException], ...] = (EOFError, zlib.error, gzip.BadGzipFile, *kinds)
        try:
            yield
        except BetahatError:
            raise
        except damage as error:
            reason = str(error).partition("\n")[0][:200]
            raise FileError("files.damaged", path=self.name, reason=reason) from error
        except OSError as error:
            reason = error.strerror or str(error)
            raise FileError("files.cannot_read", path=self.name, reason=reason) from error

    def _stat(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def _locate(self) -> None:
        if self.name == "-":
            self._spool(sys.stdin.buffer)
        elif self.path.is_dir():
            raise FileError("files.not_a_file", path=self.name)
        elif self.path.is_fifo():
            with self.path.open("rb") as stream:
                self._spool(stream)
        elif not self.path.exists():
            beside = []
            with suppress(OSError):
                beside = [entry.name for entry in self.path.parent.iterdir()]
            raise FileError("files.not_found", path=self.name, hint=suggestion(self.path.name, beside))

    def _spool(self, stream: BinaryIO) -> None:
        with tempfile.NamedTemporaryFile(prefix="betahat-", delete=False) as copy:
            self.path = Path(copy.name)
            weakref.finalize(self, self.path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, copy)
