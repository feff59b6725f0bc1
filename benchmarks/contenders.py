"""The three ways to time a job: in this process, as a whole process, and inside R."""

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

Job = Callable[[], Any]
R_MISSING_PACKAGE = 3  # the exit status of timer.R


class Unavailable(Exception):
    """The contender cannot take part here, and this says why."""


@dataclass(frozen=True)
class Effort:
    """Run a job `runs` times and for `least` seconds, but start no run after `most` seconds."""

    runs: int = 3
    least: float = 0.15
    most: float = 1.5


@dataclass(frozen=True)
class Contender:
    name: str
    measure: Callable[[Effort], tuple[float, Any]]  # the best time in seconds, and the answer
    slow: bool = False  # far behind the fastest peer, or half a minute by itself: needs --all-peers


def best_time(job: Job, effort: Effort, before: Job | None = None) -> tuple[float, Any]:
    """The least time of `job`, and its answer. `before` runs untimed ahead of every run."""
    times: list[float] = []
    began = time.perf_counter()
    while True:
        answer = None  # freed outside the timing
        if before:
            before()
        start = time.perf_counter()
        answer = job()
        end = time.perf_counter()
        times.append(end - start)
        if sum(times) > effort.most or (len(times) >= effort.runs and end - began > effort.least):
            return min(times), answer


def python(name: str, prepare: Callable[[], Job], slow: bool = False) -> Contender:
    """`prepare` is not timed: it imports, builds what the job needs, and returns the job."""
    return Contender(name, lambda effort: best_time(prepare(), effort), slow)


def ours(job: Job) -> Contender:
    return python("betahat", lambda: job)


def on_fresh(name: str, make: Job, use: Callable[[Any], Any], slow: bool = False) -> Contender:
    """Time `use(make())` without `make`. Every run has a new object, so that no cache can answer."""

    def measure(effort: Effort) -> tuple[float, Any]:
        made: list[Any] = [None]

        def renew() -> None:
            made[0] = make()

        return best_time(lambda: use(made[0]), effort, renew)

    return Contender(name, measure, slow)


def run(*command: object) -> str:
    """A command's output. It may cache its bytecode, as it would on a user's machine."""
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
    words = [str(word) for word in command]
    try:
        return subprocess.run(
            words, env=environment, capture_output=True, check=True, encoding="utf-8", errors="replace"
        ).stdout
    except subprocess.CalledProcessError as error:
        last = " ".join(error.stderr.strip().splitlines()[-2:])
        if error.returncode == R_MISSING_PACKAGE or "ModuleNotFoundError" in last:
            raise Unavailable(last) from error
        raise RuntimeError(f"exit status {error.returncode}: {last}") from error


def last_line(output: str) -> Any:
    return json.loads(output.splitlines()[-1])


def process(
    name: str,
    command: Callable[[], Sequence[object]],
    answer: Callable[[str], Any] = last_line,
    slow: bool = False,
) -> Contender:
    """A whole process, whose output `answer` reads. An extra first run may have to compile bytecode."""

    def measure(effort: Effort) -> tuple[float, Any]:
        seconds, output = best_time(lambda: run(*command()), Effort(1, 0, 0))
        if effort.runs > 1:
            seconds = min(seconds, best_time(lambda: run(*command()), effort)[0])
        return seconds, answer(output)

    return Contender(name, measure, slow)


def betahat_command() -> str:
    return shutil.which("betahat", path=sysconfig.get_path("scripts")) or "betahat"


def rscript() -> str:
    found = shutil.which(os.environ.get("RSCRIPT", "Rscript"))
    if found is None:
        raise Unavailable("no Rscript on PATH or in $RSCRIPT")
    return found


def in_r(name: str, frame: pl.DataFrame, setup: str, timed: str, slow: bool = False) -> Contender:
    """R runs `setup`, then times `timed`, whose value is the answer. Both see `frame` as `d`."""

    def measure(effort: Effort) -> tuple[float, Any]:
        program = rscript()
        with tempfile.TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for column in frame:
                if not column.dtype.is_numeric():
                    levels = column.unique().sort().cast(pl.String)
                    (folder / f"{column.name}.levels").write_text("\n".join([*levels, ""]), encoding="utf-8")
                    column = column.cast(pl.Enum(levels)).to_physical() + 1
                column.cast(pl.Float64).to_numpy().tofile(folder / f"{column.name}.column")
            (folder / "setup.R").write_text(setup, encoding="utf-8")
            (folder / "timed.R").write_text(timed, encoding="utf-8")
            timer = Path(__file__).with_name("timer.R")
            run(program, timer, folder, effort.runs, effort.least, effort.most)
            result = np.fromfile(folder / "result")
        return float(result[0]), result[1:]

    return Contender(f"R {name}", measure, slow)
