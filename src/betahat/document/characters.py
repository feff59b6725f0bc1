"""Users' text as characters: making the invisible ones visible, and measuring and wrapping the rest."""

import re
import unicodedata
from collections.abc import Sequence

# Controls, line separators, overrides of writing direction, and what XML or UTF-8 cannot hold.
_UNSHOWABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# A count grouped by spaces, such as 1 000 000, stays on one line, as does "95 %".
_WORD = re.compile(r" *(?:[^ ]|(?<=\d) (?=\d{3}\b|%))+")
_NUMBER = re.compile(r"(?P<whole>[<>]? ?[-−+]?\d[\d ]*?)(?P<tail>(?:[.,]\d+)?(?:e[-+]\d+)?(?: ?%)?)")


def visible(text: str) -> str:
    r"""`text` with each control character spelt as Python and R print it, such as \n or \x1b."""
    if text.isprintable():
        return text
    return _UNSHOWABLE.sub(lambda found: found[0].encode("unicode_escape").decode("ascii"), text)


def width(text: str) -> int:
    """The columns that `text` takes in a terminal."""
    if text.isascii():
        return len(text)
    spacing = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in spacing)


def pad(text: str, columns: int, align: str = "l") -> str:
    """`text` filled out with spaces: aligned left ("l"), centred ("c") or else right."""
    spare = max(columns - width(text), 0)
    before = {"l": 0, "c": spare // 2}.get(align, spare)
    return " " * before + text + " " * (spare - before)


def wrap(text: str, columns: int) -> list[str]:
    """Lines of at most `columns`; a longer word stays whole. `textwrap` miscounts β̂ and wide characters."""
    lines = [""]
    for word in [text] if width(text) <= columns else _WORD.findall(text):
        if lines[-1] and width(lines[-1] + word) > columns:
            lines.append(word.lstrip(" "))
        else:
            lines[-1] += word
    return lines


def decimal_fill(cells: Sequence[str]) -> list[str]:
    """For each cell, the text whose width after it lines up the decimal marks of a right-aligned column."""
    found = [_NUMBER.fullmatch(cell) for cell in cells]
    if any(not number and re.search(r"\d", cell) for number, cell in zip(found, cells, strict=True)):
        return [""] * len(cells)
    longest = re.sub(r"\d", "0", max((number["tail"] for number in found if number), key=len, default=""))
    return [longest[len(number["tail"]) :] if number else "" for number in found]
