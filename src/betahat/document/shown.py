"""A document that passes for its own terminal text."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from betahat.document import terminal
from betahat.document.formats import write
from betahat.document.nodes import Document, Figure


class Shown(str):
    """The terminal text of `document`, which a notebook shows as rich output and `save` writes to a file."""

    document: Document

    def __new__(cls, document: Document, text: str | None = None) -> Self:
        shown = super().__new__(cls, terminal.render(document) if text is None else text)
        shown.document = document
        return shown

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from betahat.document.web import fragment

        return fragment(self.document)

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the document as .html, .md, .tex, .docx, .xlsx or .txt."""
        return write(self.document, path)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[Document, str]]:
        """Figures travel as pictures: their closures cannot be pickled, and may hold the model's rows."""
        from betahat.document.pictures import picture

        blocks = [replace(b, draw=picture(b)) if isinstance(b, Figure) else b for b in self.document.blocks]
        return type(self), (replace(self.document, blocks=blocks), str(self))
