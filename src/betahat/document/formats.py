"""Writing a document in the format that a path's extension names."""

import importlib
import os
from pathlib import Path

from betahat.atomic import atomic_path
from betahat.document.nodes import Document
from betahat.errors import OptionError

# Each module has `files(document, path)`, which gives the content of every file to write.
_RENDERERS = {
    ".html": "web",
    ".htm": "web",
    ".md": "markdown",
    ".tex": "latex",
    ".docx": "word",
    ".xlsx": "spreadsheet",
    ".txt": "terminal",
}
FORMATS = tuple(_RENDERERS)


def check_format(path: str | os.PathLike[str]) -> None:
    """Refuse a path whose extension is not one of `FORMATS`."""
    extension = Path(path).suffix.lower()
    if extension not in FORMATS:
        raise OptionError("document.unknown_format", path=str(path), formats=", ".join(FORMATS))


def write(document: Document, path: str | os.PathLike[str]) -> Path:
    """Write `document` to `path`. Markdown and LaTeX keep their figures in a folder beside it."""
    check_format(path)
    target = Path(path).expanduser()
    renderer = importlib.import_module(f"betahat.document.{_RENDERERS[target.suffix.lower()]}")
    files = renderer.files(document, target)
    with atomic_path(target) as temporary:
        temporary.write_bytes(files.pop(target))
        for figure, content in files.items():
            figure.parent.mkdir(exist_ok=True)
            with atomic_path(figure) as partial:
                partial.write_bytes(content)
    return target
