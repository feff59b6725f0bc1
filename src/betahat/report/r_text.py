"""Values as R source. Whatever a text holds, it stays inside its quotes."""

import math
from collections.abc import Iterable

from betahat.design.formula import column
from betahat.sources.rows import Column, Factor

_WIDTH = 72


def text(value: str) -> str:
    """A string literal."""
    return '"' + "".join(map(_character, value)) + '"'


def name(value: str) -> str:
    """A column's name as a symbol."""
    return column(value).label


def comment(words: str) -> str:
    """One comment, wrapped. A line break in `words` cannot end it."""
    return "\n".join(
        "# " + line for line in _filled("".join(c if c.isprintable() else " " for c in words).split())
    )


def number(value: float) -> str:
    """A literal with every digit of a double."""
    if not math.isfinite(value):
        return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
    return repr(float(value)).removesuffix(".0")


def vector(items: Iterable[str], indent: int = 0) -> str:
    """`c(...)` of literals, over several lines if it is long."""
    *leading, last = [*items] or [""]
    lines, margin = _filled([*(item + "," for item in leading), last]), "\n" + " " * indent
    return (
        f"c({lines[0]})"
        if len(lines) == 1
        else "c(" + "".join(f"{margin}  {line}" for line in lines) + margin + ")"
    )


def values(data: Column, indent: int) -> str:
    """A column of the data."""
    if not isinstance(data, Factor):
        return vector(map(number, data.tolist()), indent)
    labels = [*(data.labels if data.order == "logical" else map(text, data.labels)), "NA"]
    cells = vector((labels[code] for code in data.codes), indent)
    return f"factor({cells}, levels = {vector(labels[:-1], indent)})" if data.order == "declared" else cells


def _character(character: str) -> str:
    if character in '"\\':
        return "\\" + character
    if character.isprintable():
        return character
    return {"\n": "\\n", "\t": "\\t", "\r": "\\r"}.get(character, f"\\U{{{ord(character):x}}}")


def _filled(words: Iterable[str]) -> list[str]:
    """Lines that break only between `words`, which `textwrap` would not promise."""
    lines: list[str] = []
    for word in words:
        if lines and len(lines[-1]) + len(word) < _WIDTH:
            lines[-1] += " " + word
        else:
            lines.append(word)
    return lines
