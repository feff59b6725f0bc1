"""Figures as PNG pictures, whose size does not grow with the number of points drawn."""

import io
import os
import re
import sys
import zlib
from dataclasses import dataclass
from pathlib import Path

from betahat.document.nodes import Figure
from betahat.errors import fold

_DPI = 160
ON_PAPER = 0.8  # of a figure's size: its words match the captions', and two figures fit a page


@dataclass(frozen=True)
class Picture:
    """A drawn figure and its size in inches."""

    png: bytes
    width: float
    height: float


def picture(figure: Figure) -> Picture:
    """Draw `figure` on white, in 256 colours, which takes a third of the bytes."""
    if isinstance(figure.draw, Picture):
        return figure.draw
    from PIL import Image

    drawn, raw, png = figure.draw(), io.BytesIO(), io.BytesIO()
    drawn.savefig(raw, format="tiff", dpi=_DPI, facecolor="white", transparent=False)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(drawn)  # or a notebook would show it a second time
    image = Image.open(raw).convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # The octree averages white with its neighbours, which would print as a grey panel.
    image.putpalette([255 if level > 251 else level for level in image.getpalette() or ()])
    image.save(png, format="png", dpi=(_DPI, _DPI))
    return Picture(png.getvalue(), image.width / _DPI, image.height / _DPI)


class Folder:
    """The pictures kept beside the document at `path`, under names that need no escaping."""

    def __init__(self, path: Path) -> None:
        self._beside = path.parent
        stem = re.sub(r"[^\w-]", "-", fold(path.stem), flags=re.ASCII)
        # The checksum keeps apart the folders of "año.md" and "ano.md".
        mark = "" if stem == path.stem else f"-{zlib.crc32(os.fsencode(path.stem)):08x}"
        self._name = f"{stem}{mark}_{path.suffix[1:]}"
        self.files: dict[Path, bytes] = {}

    def add(self, drawn: Picture) -> str:
        """Keep `drawn`, and give its path relative to the document."""
        name = f"{self._name}_files/figure-{len(self.files) + 1}.png"
        self.files[self._beside / name] = drawn.png
        return name
