"""The files that a table was read from."""

from pathlib import Path

from betahat.sources.files.datafile import DataFile
from betahat.sources.source import Table
from betahat.sources.stored import FileTable


def files_of(table: Table | None) -> list[Path]:
    """None for a frame."""
    return [table._file._stored.path] if isinstance(table, FileTable) else []


def only_file(table: Table) -> DataFile | None:
    """The file that holds the whole table, if one does."""
    return table._file if isinstance(table, FileTable) else None
