"""A model's file: its mark, version and checksum around the entries of a fit."""

import hashlib
import json
import math
import os
from pathlib import Path
from typing import Any

import betahat
from betahat.atomic import atomic_path
from betahat.engine.fit import Fit
from betahat.errors import FileError
from betahat.sources.files.stored import Stored
from betahat.storage.entries import Entry
from betahat.storage.fits import fit_entries, read_fit
from betahat.storage.strict import plain, to_text

FORMAT = "betahat model"
VERSION = 1
MOST_BYTES = 400_000_000  # the covariance of the most coefficients that a model can have takes 300 MB

_HEAD = 1 << 22  # a longer file must name its format within this many bytes
_CHECKED = ("formula", "family", "link", "estimates", "statistics", "fitting", "notices", "schema", "working")


def write_model(fit: Fit, path: str | os.PathLike[str]) -> None:
    """Write the model's file, whole or not at all."""
    check_replaceable(path)
    content = to_bytes(fit)
    if len(content) > MOST_BYTES:
        raise FileError("storage.too_large", path=os.fspath(path), limit=MOST_BYTES // 10**6)
    with atomic_path(path) as temporary:
        temporary.write_bytes(content)


def read_model(path: str | os.PathLike[str]) -> Fit:
    """The fit in a model's file."""
    stored = Stored(os.fspath(path))
    if stored.size > MOST_BYTES:
        raise FileError("storage.too_large", path=stored.name, limit=MOST_BYTES // 10**6)
    with stored.failing(), stored.path.open("rb") as stream:
        head = stream.read(_HEAD)
        if not _is_model(head):
            raise FileError("storage.not_a_model", path=stored.name)
        return from_bytes(head + stream.read(), stored.name)


def check_replaceable(path: str | os.PathLike[str]) -> None:
    """Refuse to save over a file that is neither JSON nor a model: it may be the training data."""
    name = os.fspath(path)
    target = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111 (pathlib raises on "~$book.xlsx")
    try:
        if target.suffix.lower() == ".json" or not target.is_file():
            return
        with target.open("rb") as stream:
            head = stream.read(_HEAD)
    except OSError as error:
        raise FileError("files.cannot_write", path=name, reason=error.strerror) from error
    if head and not _is_model(head):
        raise FileError("storage.would_replace", path=name)


def to_bytes(fit: Fit) -> bytes:
    entries = plain(fit_entries(fit))
    mark = {"format": FORMAT, "version": VERSION, "written_by": f"betahat {betahat.__version__}"}
    text = to_text(mark | entries | {"checksum": checksum(entries)})
    # Half a surrogate pair has no UTF-8, and its backslash escape is also JSON's.
    return (text + "\n").encode("utf-8", "backslashreplace")


def from_bytes(content: bytes, name: str) -> Fit:
    root = Entry(_parsed(content, name), name)
    if not isinstance(root.value, dict) or root.value.get("format") != FORMAT:
        raise FileError("storage.not_a_model", path=name)
    if (version := root["version"].count(1)) > VERSION:
        raise FileError("storage.newer", path=name, found=version, known=VERSION)
    fit = read_fit(root)
    try:
        intact = root["checksum"].text() == checksum(root.value)
    except RecursionError:
        intact = False
    root["checksum"].require(intact, "storage.edited")
    return fit


def checksum(entries: dict[str, Any]) -> str:
    """A digest of the entries that matter, which a change of spacing, key order or 1.0 to 1 leaves alone."""
    canonical = json.dumps({key: _canonical(entries[key]) for key in _CHECKED}, sort_keys=True)
    return "sha256:" + hashlib.sha256(canonical.encode("ascii")).hexdigest()


def _canonical(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _canonical(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_canonical, value))
    return (value + 0.0).hex() if type(value) in (int, float) else value


def _is_model(head: bytes) -> bool:
    # An editor may have saved it again as UTF-16, or with a byte order mark.
    text = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")
    return text.startswith(b"{") and (len(head) < _HEAD or FORMAT.encode() in text)


def _parsed(content: bytes, name: str) -> Any:
    try:
        return json.loads(content, parse_int=_finite, parse_float=_finite, parse_constant=_finite)
    except json.JSONDecodeError as error:
        raise Entry(None, name).damaged("storage.broken_at", line=error.lineno) from error
    except (ValueError, RecursionError) as error:
        raise Entry(None, name).damaged("storage.broken") from error


def _finite(literal: str) -> float:
    if not math.isfinite(number := float(literal)):
        raise ValueError(literal)
    return number
