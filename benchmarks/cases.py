"""The two kinds of case, a race against peers and a figure with a limit, and how each is run."""

import tempfile
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from benchmarks.contenders import Contender, Effort, Unavailable
from betahat import BetahatError

_REMATCHES = 2
FAILURES = (
    ArithmeticError,
    AttributeError,
    BetahatError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
    pl.exceptions.PanicException,
    pl.exceptions.PolarsError,
)


@dataclass(frozen=True)
class Options:
    quick: bool = False
    all_peers: bool = False

    def size(self, full: int, quick: int = 2_000) -> int:
        return min(full, quick) if self.quick else full

    def sizes(self, *full: int) -> tuple[int, ...]:
        return (self.size(max(full)),) if self.quick else full


def count(rows: int) -> str:
    """200, 100k, 2M."""
    unit, letter = (10**6, "M") if rows >= 10**6 else (1000, "k") if rows >= 1000 else (1, "")
    return f"{rows / unit:g}{letter}"


@dataclass(frozen=True)
class Agreement:
    """A peer is right if `gap(our answer, its answer)` is at most `limit`."""

    gap: Callable[[Any, Any], float]
    limit: float
    unit: str


def relative(limit: float = 1e-6, figures: Callable[[Any], Any] = np.asarray) -> Agreement:
    """The largest difference from the `figures` of our answer, over the largest of them."""

    def gap(ours: Any, theirs: Any) -> float:
        expected, found = (np.asarray(values, float).ravel() for values in (figures(ours), theirs))
        if expected.shape != found.shape:
            return np.inf
        return float(np.abs(found - expected).max() / np.abs(expected).max())

    return Agreement(gap, limit, "relative")


@dataclass(frozen=True)
class Timing:
    name: str
    status: str  # "ok", "wrong", "failed", "skipped" or "left out"
    seconds: float | None = None
    detail: str = ""


@dataclass(frozen=True)
class Target:
    """Be `ratio` times as fast as the fastest right peer: of all, in "Python", or with a name so begun."""

    ratio: float
    among: str = ""

    def rival(self, peers: Sequence[Timing]) -> Timing | None:
        right = [peer for peer in peers if peer.status == "ok" and self._covers(peer.name)]
        return min(right, key=lambda peer: peer.seconds, default=None)

    def _covers(self, name: str) -> bool:
        return not name.startswith("R ") if self.among == "Python" else name.startswith(self.among)


NO_SLOWER = Target(1, "Python")


@dataclass(frozen=True)
class Field:
    """Who runs in a race, and how their answers are compared."""

    ours: Contender
    peers: Sequence[Contender] = ()
    agreement: Agreement = relative()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class RaceResult:
    name: str
    ours: Timing
    peers: list[Timing]
    must: Target | None
    goal: Target | None

    def ratio(self, target: Target) -> float | None:
        rival = target.rival(self.peers)
        return rival.seconds / self.ours.seconds if rival and self.ours.seconds else None

    @property
    def alarm(self) -> str:
        if self.ours.status != "ok":
            return f"BETAHAT FAILED: {self.ours.detail}"
        statuses = {peer.status for peer in self.peers}
        return "NO PEER AGREES WITH BETAHAT" if "wrong" in statuses and "ok" not in statuses else ""


@dataclass(frozen=True)
class Race:
    name: str
    field: Callable[[Path], Field]  # makes the data, given a scratch folder, only if the race is run
    must: Target | None = None
    goal: Target | None = None

    def run(self, options: Options) -> RaceResult:
        effort = Effort(1, 0, 0) if options.quick else Effort()
        with tempfile.TemporaryDirectory() as folder:
            field = self.field(Path(folder))
            ours, expected = _attempt(field.ours, effort)
            peers: list[Timing] = []
            for peer in field.peers if ours.status == "ok" else ():
                if peer.slow and not options.all_peers:
                    peers.append(Timing(peer.name, "left out"))
                    continue
                timing, answer = _attempt(peer, _effort_after(peers, effort))
                peers.append(_judged(timing, field.agreement, expected, answer))
            if not options.quick:
                ours, peers = self._rematch(field, ours, peers, effort)
        return RaceResult(self.name, ours, peers, self.must, self.goal)

    def _rematch(
        self, field: Field, ours: Timing, peers: list[Timing], effort: Effort
    ) -> tuple[Timing, list[Timing]]:
        """A shared machine has slow spells of some seconds, so we and the rivals that count run again."""
        rivals = [target.rival(peers) for target in (Target(1), self.must, self.goal) if target]
        again = [at for at, peer in enumerate(peers) if peer in rivals and peer.seconds < 2 * effort.most]
        for _ in range(_REMATCHES if again else 0):
            ours = _better(ours, _attempt(field.ours, effort)[0])
            for at in again:
                peers[at] = _better(peers[at], _attempt(field.peers[at], effort)[0])
        return ours, peers


def _better(first: Timing, later: Timing) -> Timing:
    return replace(first, seconds=min(first.seconds, later.seconds or first.seconds))


def _effort_after(peers: list[Timing], effort: Effort) -> Effort:
    """A peer that is far behind the fastest so far cannot win, so that one run of it is enough."""
    leader = Target(1, "Python").rival(peers)
    return replace(effort, most=min(effort.most, 0.1 + 2 * leader.seconds)) if leader else effort


def _wait_for_quiet(step: float = 0.01, longest: float = 0.5) -> None:
    """Idle BLAS and OpenMP threads spin for a while, and would take a core from the next contender."""
    for _ in range(round(longest / step)):
        used = time.process_time()
        time.sleep(step)
        if time.process_time() - used < step / 10:
            return


def _attempt(contender: Contender, effort: Effort) -> tuple[Timing, Any]:
    if effort.runs > 1:
        _wait_for_quiet()
    try:
        with warnings.catch_warnings(action="ignore"):
            seconds, answer = contender.measure(effort)
    except (ImportError, Unavailable) as error:
        return Timing(contender.name, "skipped", detail=str(error)), None
    except FAILURES as error:
        detail = " ".join(f"{type(error).__name__}: {error}".split())
        return Timing(contender.name, "failed", detail=detail[:160]), None
    return Timing(contender.name, "ok", seconds), answer


def _judged(timing: Timing, agreement: Agreement, expected: Any, answer: Any) -> Timing:
    if timing.status != "ok":
        return timing
    gap = agreement.gap(expected, answer)
    status = "ok" if gap <= agreement.limit else "wrong"
    return replace(timing, status=status, detail=f"off by {gap:.2g} {agreement.unit}")


@dataclass(frozen=True)
class Figure:
    value: float
    limit: float
    unit: str


@dataclass(frozen=True)
class BudgetResult:
    name: str
    figures: list[Figure]
    skipped: str = ""
    alarm: str = ""


@dataclass(frozen=True)
class Budget:
    name: str
    measure: Callable[[Path], list[Figure]]  # given a scratch folder

    def run(self, options: Options) -> BudgetResult:
        with tempfile.TemporaryDirectory() as folder:
            try:
                return BudgetResult(self.name, self.measure(Path(folder)))
            except Unavailable as error:
                return BudgetResult(self.name, [], skipped=str(error))
            except FAILURES as error:
                return BudgetResult(self.name, [], alarm=f"BETAHAT FAILED: {error}")
