"""Reading a large CSV, clean and as Spanish Excel saves it, beside `polars.read_csv` on the clean one."""

import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

from betahat.sources.files import read

TARGETS = {"clean": 1.3, "spanish": 2.5}


def make_frame(rows: int = 1_000_000) -> pl.DataFrame:
    """Twenty columns: two of accented text, three of whole numbers and fifteen of decimals."""
    random = np.random.default_rng(0)
    columns = {
        "compró": pl.Series(["No", "Sí"]).gather(random.integers(0, 2, rows)),
        "región": pl.Series(["Ávila", "Bogotá", "Nariño"]).gather(random.integers(0, 3, rows)),
    }
    columns |= {f"n{at}": pl.Series(random.integers(0, 10**at, rows)) for at in range(1, 4)}
    columns |= {f"x{at}": pl.Series(random.normal(0, 10 ** (at % 5), rows).round(4)) for at in range(15)}
    return pl.DataFrame(columns)


def write_files(frame: pl.DataFrame, folder: Path) -> dict[str, Path]:
    """The clean file, and its twin with semicolons, decimal commas, cp1252 and Windows line ends."""
    paths = {name: folder / f"{name}.csv" for name in TARGETS}
    frame.write_csv(paths["clean"])
    twin = frame.write_csv(separator=";", decimal_comma=True, line_terminator="\r\n")
    paths["spanish"].write_bytes(twin.encode("cp1252"))
    return paths


def best_times(jobs: dict[str, Callable[[], object]], repeats: int) -> dict[str, float]:
    """The least seconds that each job took. They take turns, so that a busy spell slows all alike."""
    best = dict.fromkeys(jobs, float("inf"))
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            best[name] = min(best[name], time.perf_counter() - start)
    return best


def measure(rows: int = 1_000_000, repeats: int = 3) -> dict[str, float]:
    """Seconds for "polars", "clean" and "spanish", once all three are seen to give the same frame."""
    with tempfile.TemporaryDirectory() as folder:
        paths = write_files(make_frame(rows), Path(folder))
        expected = pl.read_csv(paths["clean"])
        for name, path in paths.items():
            if not read(path).equals(expected):
                raise AssertionError(f"the {name} file was misread")
        jobs = {
            "polars": lambda: pl.read_csv(paths["clean"]),
            "clean": lambda: read(paths["clean"]),
            "spanish": lambda: read(paths["spanish"]),
        }
        return best_times(jobs, repeats)


if __name__ == "__main__":
    seconds = measure()
    print(f"polars   {seconds['polars']:.3f} s")
    for kind, target in TARGETS.items():
        print(f"{kind:8} {seconds[kind]:.3f} s  {seconds[kind] / seconds['polars']:.2f}x  (target {target}x)")
