"""The cases of the features suite that write something: saved models, scores, steps, plots and reports."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import betahat as bh
from benchmarks.cases import Budget, Field, Figure, Options, count
from benchmarks.contenders import Effort, betahat_command, on_fresh, process
from benchmarks.problems import Problem, make


def save_and_load(problem: Problem, folder: Path) -> Field:
    def round_trip(model: Any) -> Any:
        model.save(folder / "model.json")
        return bh.load(folder / "model.json")

    return Field(on_fresh("betahat", problem.fit, round_trip))


def steps(problem: Problem, _: Path) -> Field:
    return Field(on_fresh("betahat", problem.fit, lambda model: str(model.steps())))


def plot(kind: str, problem: Problem, folder: Path) -> Field:
    return Field(
        on_fresh("betahat", problem.fit, lambda model: model.plot(kind).savefig(folder / "plot.png"))
    )


def diagnose(problem: Problem, _: Path) -> Field:
    return Field(on_fresh("betahat", problem.fit, lambda model: str(model.diagnose())))


def predict_command(problem: Problem, folder: Path) -> Field:
    model, rows = folder / "model.json", folder / "rows.csv"
    problem.fit().save(model)
    problem.frame.write_csv(rows, float_precision=4)

    def command() -> list[object]:
        (folder / "scored.csv").unlink(missing_ok=True)
        return [betahat_command(), "predict", model, rows, "-o", folder / "scored.csv"]

    return Field(process("betahat", command, str))


RACES = {
    "save and load": save_and_load,
    "steps": steps,
    "diagnose": diagnose,
    "plot of the ROC curve": partial(plot, "roc"),
    "plot of the residuals": partial(plot, "residuals"),
    "`betahat predict`, CSV to CSV": predict_command,
}


def report_budgets(options: Options) -> Iterator[Budget]:
    effort, rows = Effort(1, 0, 0) if options.quick else Effort(), options.size(1_000_000)

    def report(folder: Path, *arguments: object) -> tuple[float, float]:
        """The seconds of the whole process, and the page's megabytes."""
        page = folder / "report.html"
        command = [betahat_command(), *arguments, "--report", page]
        return process("betahat", lambda: command, str).measure(effort)[0], page.stat().st_size / 1e6

    def tutorial(name: str, folder: Path) -> list[Figure]:
        return [Figure(report(folder, "example", name, "--steps")[0], 3, "s")]

    def large(kind: str, folder: Path) -> list[Figure]:
        problem = make(kind, rows, options.size(20, 3))
        problem.frame.write_csv(folder / "rows.csv", float_precision=4)
        seconds, megabytes = report(folder, kind, folder / "rows.csv", problem.formula)
        return [Figure(seconds, 10, "s"), Figure(megabytes, 2, "MB")]

    for name in () if options.quick else bh.datasets.NAMES:
        yield Budget(f"report of the tutorial `{name}` with steps, whole process", partial(tutorial, name))
    for kind in ("logit",) if options.quick else ("lm", "logit"):
        yield Budget(f"report, {kind}, {count(rows)} rows of CSV, whole process", partial(large, kind))
