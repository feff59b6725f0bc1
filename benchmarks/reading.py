"""Reading a large CSV, clean and as Spanish Excel saves it, beside `polars.read_csv` on the clean one."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import betahat as bh
from benchmarks.cases import Agreement, Field, Options, Race, Target, count
from benchmarks.contenders import ours, python

SAME_FRAME = Agreement(lambda frame, theirs: float(not frame.equals(theirs)), 0, "frame")


def cases(options: Options) -> Iterator[Race]:
    rows = options.size(1_000_000)
    name = f"read {count(rows)} × 20"
    yield Race(f"{name}, a clean CSV, within 1.3× of polars", partial(_field, rows, False), Target(1 / 1.3))
    yield Race(f"{name}, its Spanish twin, within 2.5×", partial(_field, rows, True), Target(1 / 2.5))


def make_frame(rows: int) -> pl.DataFrame:
    """Twenty columns: two of accented text, three of whole numbers and fifteen of decimals."""
    random = np.random.default_rng(0)
    columns = {
        "compró": pl.Series(["No", "Sí"]).gather(random.integers(0, 2, rows)),
        "región": pl.Series(["Ávila", "Bogotá", "Nariño"]).gather(random.integers(0, 3, rows)),
    }
    columns |= {f"n{at}": pl.Series(random.integers(0, 10**at, rows)) for at in range(1, 4)}
    columns |= {f"x{at}": pl.Series(random.normal(0, 10 ** (at % 5), rows).round(4)) for at in range(15)}
    return pl.DataFrame(columns)


def _field(rows: int, spanish: bool, folder: Path) -> Field:
    """The twin has semicolons, decimal commas, cp1252 and Windows line ends."""
    frame, clean, twin = make_frame(rows), folder / "clean.csv", folder / "twin.csv"
    frame.write_csv(clean)
    if spanish:
        text = frame.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
        twin.write_bytes(text.encode("cp1252"))
    peer = python("polars, clean file", lambda: partial(pl.read_csv, clean))
    return Field(ours(lambda: bh.read(twin if spanish else clean)), [peer], SAME_FRAME)
