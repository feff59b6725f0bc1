"""How a text file is written: its encoding (charset-normalizer) and its separator (`csv.Sniffer`)."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from betahat.errors import FileError
from betahat.sources.files.numbers import is_number

WIDE_ENCODINGS = ["utf_32", "utf_16", "utf_16_le", "utf_16_be"]
NARROW_ENCODINGS = ["utf_8", "cp1252"]
_SEPARATORS = ["\t", ";", "|", ",", " "]  # where several fit, the one least likely to be inside a cell
_LINES = 200
_WINDOW = 3


@dataclass(frozen=True)
class Dialect:
    """What is needed to write a text file the way another was written."""

    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"  # never one that writes a byte order mark of its own
    bom: bool = False
    line_end: str = "\n"
    headings: tuple[tuple[str, str], ...] = ()  # a column's name, and its repeated or blank header cell


def find_encoding(sample: bytes, candidates: list[str], path: str) -> str:
    """The encoding of `sample`, which ends between two characters."""
    from charset_normalizer import from_bytes

    # Tables are mostly digits and punctuation, which the default threshold rejects as noise.
    matches = from_bytes(sample, cp_isolation=candidates, threshold=10, preemptive_behaviour=False)
    # Valid UTF-8 is never an accident, though a short sample with a euro sign ranks below cp1252.
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise FileError("files.not_text", path=path)
    return best.encoding


def find_separator(text: str) -> str | None:
    """The separator at the first lines that agree on one, below any titles; None for a single column."""
    unquoted = re.sub(r'"[^"]*"', "0", text).replace("'", "").replace('"', "")
    filled = islice(filter(str.strip, unquoted.split("\n")), _LINES)
    lines = [re.sub("  +", " ", line.strip(" \r")) for line in filled]
    allowed = "".join(mark for mark in _SEPARATORS if _may_separate(mark, lines))
    sniffer = csv.Sniffer()
    sniffer.preferred = _SEPARATORS
    for top in range(len(lines) if allowed else 0):
        with suppress(csv.Error):
            return sniffer.sniff("\n".join(lines[top : top + _WINDOW]), allowed).delimiter
    return None


def _may_separate(mark: str, lines: list[str]) -> bool:
    """Whether `mark` is in enough lines, other than as part of a number or a phrase."""
    holding = [line for line in lines if mark in line]
    if mark in ", " and lines and mark not in lines[0] and all(map(is_number, holding)):
        return False
    if mark == " ":
        worded = any(other in line for line in holding for other in ("\t", ";", "|", ", "))
        return not worded and sum(any(map(is_number, line.split())) for line in holding) * 2 >= len(lines)
    return len(holding) * 3 > len(lines)
