"""The files that a path, a pattern, a folder or a list of them stands for."""

import glob
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

import polars as pl

from betahat.errors import FileError

Paths: TypeAlias = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

_PATTERN = re.compile(r"[*?]|\[.+\]")
_NOT_DATA = re.compile(r"(?i)(readme|leeme|léeme|license).*|.*\.(md|json|ya?ml|crc|log|ini|db|pdf|html)")
_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class Key(NamedTuple):
    """A column that a folder's name holds, as `year=2024` does: its one cell, as written and as typed."""

    text: pl.Series
    typed: pl.Series


class Listed(NamedTuple):
    path: str
    keys: Mapping[str, Key]


def is_paths(data: object) -> bool:
    """Whether `data` names files."""
    items = data if isinstance(data, list | tuple) else [data]
    return bool(items) and all(isinstance(item, str | os.PathLike) for item in items)


def as_names(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


def list_files(paths: Paths) -> list[Listed]:
    """A list keeps its order. Folders and patterns give their files in natural order: part-2, part-10."""
    found = [pair for name in as_names(paths) for pair in _expand(name)]
    written = [_written_keys(path, root) for path, root in found]
    keys = {}
    for name in dict.fromkeys(name for one in written for name in one):
        text = pl.Series(name, [one.get(name) for one in written], pl.String)
        keys[name] = Key(text, _typed(text))
    return [
        Listed(path, {name: Key(*(cells[at : at + 1] for cells in keys[name])) for name in written[at]})
        for at, (path, _) in enumerate(found)
    ]


def _expand(name: str) -> list[tuple[str, str | None]]:
    """Each file, with the folder below which names may hold columns."""
    path = os.path.expanduser(name)  # noqa: PTH111 (pathlib raises on "~$book.xlsx")
    if os.path.isdir(path):  # noqa: PTH112 (pathlib takes "" for the working folder)
        files, root = _of_one_kind(name, list(_walk(path))), path
    elif os.path.lexists(path) or "://" in name or "\0" in name or not (wild := _PATTERN.search(path)):
        return [(name, None)]
    else:
        root = os.path.dirname(path[: wild.start()]) or os.curdir  # noqa: PTH120 (keeps a last separator)
        found = glob.glob(path, recursive=True)  # noqa: PTH207 (the pattern may be absolute)
        matches = [Path(match) for match in found if not any(map(_is_hidden, _folders(match, root)))]
        folders = [str(match) for match in matches if match.is_dir() and not _is_hidden(match.name)]
        files = [str(match) for match in matches if match.is_file() and _is_data(match.name, path)]
        files += _of_one_kind(name, [file for folder in folders for file in _walk(folder)])
    if not files:
        raise FileError("streaming.no_match", path=name)
    return [(file, root) for file in sorted(set(files), key=_natural)]


def _walk(folder: str) -> Iterator[str]:
    def refuse(error: OSError) -> None:
        raise FileError("files.cannot_read", path=error.filename, reason=error.strerror)

    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        folders[:] = [name for name in folders if not _is_hidden(name)]
        yield from (str(Path(parent, name)) for name in files if _is_data(name))


def _is_hidden(name: str) -> bool:
    """Writers keep their markers and unfinished files under such names, and Excel its locks."""
    return name.startswith((".", "_", "~$")) and "=" not in name


def _is_data(name: str, pattern: str = "") -> bool:
    if Path(pattern).suffix and not name.startswith("~$"):  # the pattern itself says which files are meant
        return True
    return not (_is_hidden(name) or _NOT_DATA.fullmatch(name))


def _of_one_kind(folder: str, files: list[str]) -> list[str]:
    """A folder with the same table in two formats must not count it twice."""
    kinds = sorted({Path(file.lower().removesuffix(".gz")).suffix for file in files})
    if len(kinds) > 1:
        pattern = str(Path(folder, "**", f"*{kinds[-1]}"))
        raise FileError(
            "streaming.mixed_folder", path=folder, kinds=[f"*{k}" for k in kinds], pattern=pattern
        )
    return files


def _natural(path: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", path.casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], path


def _folders(path: str, root: str) -> tuple[str, ...]:
    return Path(os.path.relpath(path, root)).parts[:-1]


def _written_keys(path: str, root: str | None) -> dict[str, str | None]:
    folders = _folders(path, root) if root else ()
    pairs = (folder.split("=", 1) for folder in folders if "=" in folder[1:])
    return {unquote(name): None if value in ("", _HIVE_NULL) else unquote(value) for name, value in pairs}


def _typed(text: pl.Series) -> pl.Series:
    truth = text.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    numbers = (text.cast(dtype, strict=False) for dtype in (pl.Int64, pl.Float64))
    readings = (*numbers, truth, text.str.to_date("%Y-%m-%d", strict=False))
    return next((typed for typed in readings if typed.null_count() == text.null_count()), text)
