"""Results as Markdown, and the machine that they were measured on."""

import os
import platform
import re
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

from benchmarks.cases import BudgetResult, RaceResult, Target, Timing
from benchmarks.contenders import Unavailable, rscript, run

PYTHON_PACKAGES = "betahat numpy scipy polars pandas statsmodels scikit-learn glum polars-ds rustystats"
R_VERSIONS = (
    "cat('R', format(getRversion()));"
    "for (p in c('fastglm', 'speedglm', 'fixest', 'pROC', 'car', 'sandwich', 'logistf', 'rms'))"
    " if (nzchar(system.file(package = p))) cat(',', p, format(packageVersion(p)))"
)


def machine() -> dict[str, str]:
    cpus = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpus.read_text(encoding="utf-8")) if cpus.exists() else None
    try:
        r_versions = run(rscript(), "-e", R_VERSIONS)
    except Unavailable as error:
        r_versions = str(error)
    processor = model[1] if model else platform.machine()
    return {
        "Machine": f"{processor}, {os.cpu_count()} cores, {platform.system()}",
        "Python": ", ".join([platform.python_version(), *map(_version, PYTHON_PACKAGES.split())]),
        "R": r_versions,
    }


def _version(package: str) -> str:
    try:
        return f"{package} {metadata.version(package)}"
    except metadata.PackageNotFoundError:
        return f"{package} (not installed)"


def duration(seconds: float) -> str:
    milliseconds = seconds * 1000
    return f"{milliseconds:,.0f} ms" if milliseconds >= 100 else f"{milliseconds:.3g} ms"


def _times(ratio: float) -> str:
    return f"{ratio:,.0f}×" if ratio >= 100 else f"{ratio:.3g}×"


def _verdict(result: RaceResult, target: Target | None) -> str:
    if target is None:
        return ""
    wanted = f"{target.ratio:.2g}×" if target.ratio < 1 else f"{target.ratio:g}× {target.among}".strip()
    ratio = result.ratio(target)
    if ratio is None:
        return f"{wanted}: no peer"
    own = "" if ratio == result.ratio(Target(1)) else f" ({_times(ratio)})"
    return f"{wanted}: {'met' if ratio >= target.ratio else '**missed**'}{own}"


def _peer(timing: Timing) -> str:
    if timing.seconds is None:
        return f"{timing.name} {timing.status}" + (f" ({timing.detail})" if timing.detail else "")
    wrong = f" (wrong: {timing.detail})" if timing.status == "wrong" else ""
    return f"{timing.name} {duration(timing.seconds)}{wrong}"


def _race_row(result: RaceResult) -> list[str]:
    fastest, ratio = Target(1).rival(result.peers), result.ratio(Target(1))
    return [
        result.name,
        duration(result.ours.seconds) if result.ours.seconds else "",
        f"**{result.alarm}**" if result.alarm else _peer(fastest) if fastest else "none",
        _times(ratio) if ratio else "",
        _verdict(result, result.must),
        _verdict(result, result.goal),
        "; ".join(_peer(peer) for peer in result.peers if peer is not fastest),
    ]


def _budget_row(result: BudgetResult) -> list[str]:
    met = all(figure.value <= figure.limit for figure in result.figures)
    verdict = f"skipped ({result.skipped})" if result.skipped else "met" if met else "**missed**"
    return [
        result.name,
        ", ".join(f"{figure.value:.3g} {figure.unit}" for figure in result.figures),
        ", ".join(f"{figure.limit:.3g} {figure.unit}" for figure in result.figures),
        f"**{result.alarm}**" if result.alarm else verdict,
    ]


LAYOUTS = {
    RaceResult: (["case", "betahat", "fastest peer", "ratio", "must", "goal", "other peers"], _race_row),
    BudgetResult: (["case", "betahat", "limit", "result"], _budget_row),
}


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def line(result: RaceResult | BudgetResult) -> str:
    return _line(LAYOUTS[type(result)][1](result))


def tables(results: Sequence[RaceResult | BudgetResult]) -> str:
    """One table for each kind of result, without the columns that are empty."""
    parts = []
    for kind, (header, lay_out) in LAYOUTS.items():
        if rows := [lay_out(result) for result in results if isinstance(result, kind)]:
            columns = [
                (name, "---", *cells) for name, *cells in zip(header, *rows, strict=True) if any(cells)
            ]
            parts.append("\n".join(_line(row) for row in zip(*columns, strict=True)))
    return "\n\n".join(parts)
