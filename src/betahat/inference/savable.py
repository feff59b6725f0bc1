"""Results that can be written to a file."""

import os
from pathlib import Path

from betahat.inference.result import Spoken


class Savable(Spoken):
    def save(self, path: str | os.PathLike[str], lang: str | None = None, decimal: str = ".") -> Path:
        """Write the result as .docx, .html, .tex, .md, .xlsx or .txt, by the extension of `path`."""
        return self.summary(lang, decimal).save(path)
