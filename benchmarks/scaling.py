"""Fits on data larger than memory and on a Dask cluster, as the table in docs/scaling.md.

    python -m benchmarks.scaling [--rows 10000000] [memory] [peers] [cluster]

The data is made in a temporary folder, which needs 9 GB at the default size. Each measurement has a
process of its own, so that its peak memory is its own.
"""

import argparse
import logging
import pickle
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple
from unittest.mock import patch

import numpy as np

PREDICTORS = [f"x{at}" for at in range(10)]
FORMULA = "y ~ " + " + ".join(PREDICTORS)
GROUP_ROWS = 1_000_000
STREAMED = "256MB"
AGREEMENT = 0.01  # standard errors within which a peer has the same answer
LARGE_ROWS, LARGE_WORKERS = 10**9, 100

Line = tuple[str, str, str]  # what, measured, target


class Run(NamedTuple):
    seconds: float
    estimates: np.ndarray
    errors: np.ndarray | None = None
    peak: int = 0  # resident bytes


def write_data(path: Path, rows: int) -> None:
    """Correlated predictors on mixed scales, in row groups of a million."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    random, scales = np.random.default_rng(0), np.geomspace(0.1, 100, 10)[:, None]
    schema = pa.schema([("y", pa.int8()), *((name, pa.float64()) for name in PREDICTORS)])
    with pq.ParquetWriter(path, schema, use_dictionary=["y"]) as writer:
        for start in range(0, rows, GROUP_ROWS):
            z = random.standard_normal((11, min(GROUP_ROWS, rows - start)))
            x = z[1:] + 0.5 * z[0]
            y = random.logistic(size=x.shape[1]) < np.linspace(-0.4, 0.5, 10) @ x - 0.5
            writer.write_table(pa.table([y.astype(np.int8), *(x * scales)], schema=schema))


def fit(data: Any, **options: Any) -> Run:
    import betahat as bh

    start = perf_counter()
    table = bh.logit(FORMULA, data, **options).coefficients()
    return Run(perf_counter() - start, table["estimate"].to_numpy(), table["std_error"].to_numpy())


def best(run: Callable[[], Run], repeats: int = 3) -> Run:
    return min((run() for _ in range(repeats)), key=lambda one: one.seconds)


def fit_file(path: Path, memory: str | None, repeats: int) -> Run:
    import resource

    run = best(partial(fit, path, memory=memory), repeats)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return run._replace(peak=peak * (1 if sys.platform == "darwin" else 1024))


def fit_peer(path: Path, name: str) -> Run:
    """Reading with polars, and then the coefficients alone."""
    import polars as pl
    from glum import GeneralizedLinearRegressor
    from sklearn.linear_model import LogisticRegression

    model = {
        "glum": GeneralizedLinearRegressor(family="binomial", alpha=0, gradient_tol=1e-6),
        "scikit-learn": LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-6),
    }[name]

    def run() -> Run:
        start, frame = perf_counter(), pl.read_parquet(path)
        model.fit(frame[PREDICTORS].to_numpy(), frame["y"].to_numpy())
        return Run(perf_counter() - start, np.append(model.intercept_, model.coef_))

    return best(run, 2)


def fit_dask_glm(frame: Any, solver: str) -> Run:
    """Its best case: the arrays, with their intercept, are on the workers before the clock starts."""
    from dask_glm import algorithms
    from distributed import wait

    x = frame.assign(one=1.0)[["one", *PREDICTORS]].to_dask_array(lengths=True).persist()
    y = frame["y"].to_dask_array(lengths=True).persist()
    wait([x, y])
    start = perf_counter()
    estimates = getattr(algorithms, solver)(x, y, tol=1e-6)
    return Run(perf_counter() - start, np.asarray(estimates))


def rounds_of(frame: Any) -> list[tuple[float, int, int]]:
    """For each pass of one fit: its seconds, and the bytes of its task and of its merged summary."""
    import cloudpickle

    from betahat.sources.cluster.client import ClusterSource

    rounds, reduce = [], ClusterSource.reduce

    def watched(source: ClusterSource, *job: Any) -> Any:
        start, summary = perf_counter(), reduce(source, *job)
        rounds.append((perf_counter() - start, len(cloudpickle.dumps(job)), len(pickle.dumps(summary))))
        return summary

    with patch.object(ClusterSource, "reduce", watched):
        fit(frame)
    return rounds


def empty_round(partitions: int) -> float:
    """The seconds of a pass that has nothing to compute."""
    import dask.dataframe as dd

    from betahat.sources.opening import Access, open_table
    from betahat.sources.source import add

    source = open_table(dd.from_dict({"x": range(partitions)}, partitions), Access()).source(["x"])
    seconds = []
    for _ in range(7):
        start = perf_counter()
        source.reduce(lambda rows: rows.size, add, 1)
        seconds.append(perf_counter() - start)
    return float(np.median(seconds))


def on_cluster(path: Path, rows: int) -> list[Line]:
    import dask.dataframe as dd
    from distributed import Client, LocalCluster, wait

    warnings.simplefilter("ignore")
    local = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=logging.ERROR, **local) as cluster,
        Client(cluster),
    ):
        stored = dd.read_parquet(path, split_row_groups=True)
        from_file = best(partial(fit, stored), 2)
        wait(frame := stored.persist())
        ours, rounds = best(partial(fit, frame)), rounds_of(frame)
        peer = best(partial(fit_dask_glm, frame, "newton"), 2)
        each = (empty_round(102) - (two := empty_round(2))) / 100
    fixed, (_, sent, back) = two - 2 * each, np.array(rounds).T
    overhead = len(rounds) * (fixed + each * frame.npartitions)
    work = max(from_file.seconds - overhead, 0) * 2 / rows * LARGE_ROWS / LARGE_WORKERS
    # Loading is two more rounds: one to convert the partitions and one to count them.
    scheduling = (len(rounds) + 2) * (fixed + each * LARGE_ROWS / GROUP_ROWS)
    return [
        (f"Two workers, {count(rows)} rows in their memory", f"{ours.seconds:.2f} s", ""),
        ("The same, reading the Parquet file", f"{from_file.seconds:.2f} s", ""),
        ("dask-glm (Newton), rows in memory", against(peer, ours), "3×"),
        ("Passes in a fit", str(len(rounds)), ""),
        ("Bytes per round, to each partition", f"{np.median(sent) / 1e3:.0f} kB", ""),
        ("Bytes per round, from each partition", f"{np.median(back) / 1e3:.1f} kB", ""),
        ("Bytes of the sample, once, in all", f"{back.max() / 1e6:.1f} MB", ""),
        ("Overhead per round", f"{fixed * 1e3:.0f} ms + {each * 1e3:.1f} ms a partition", ""),
        (
            "**Estimate, not measured:** 1 billion rows, 100 workers",
            f"{work + scheduling:.0f} s ({work:.0f} s of work, {scheduling:.0f} s of scheduling)",
            "",
        ),
    ]


def against(peer: Run, ours: Run) -> str:
    distance = np.max(np.abs(peer.estimates - ours.estimates) / ours.errors)
    ratio = f"{peer.seconds / ours.seconds:.1f}× ours" if distance < AGREEMENT else "another answer"
    return f"{peer.seconds:.2f} s, {ratio} ({distance:.0e} SE away)"


def count(rows: int) -> str:
    return f"{rows / 1e6:g}M"


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def memory_lines(path: Path, rows: int) -> Iterator[Line]:
    """Each is the better of two fits. The first may have to fetch from disk what the second finds cached."""
    small = apart(fit_file, path, STREAMED if rows * 81 > 256e6 else "1MB", 2)
    yield f"{count(rows)} rows, streamed", f"{small.seconds:.1f} s, {small.peak / 1e6:.0f} MB peak", ""
    apart(write_data, large_path := path.with_name("large.parquet"), 10 * rows)
    large = apart(fit_file, large_path, None if rows * 810 > 2**30 else "1MB", 2)
    large_path.unlink()
    yield (
        f"{count(10 * rows)} rows, streamed: peak resident memory",
        f"{large.peak / 1e6:.0f} MB",
        "under 1 GB",
    )
    ratio = f"{large.seconds:.1f} s, {large.seconds / small.seconds:.1f}× the time of {count(rows)}"
    yield f"{count(10 * rows)} rows, streamed: time", ratio, "at most 12×"


def peer_lines(path: Path, rows: int) -> Iterator[Line]:
    ours = apart(fit_file, path, None, 3)
    yield f"{count(rows)} rows, file to standard errors", f"{ours.seconds:.2f} s", ""
    for name in ("scikit-learn", "glum"):
        yield f"polars, then {name}, no standard errors", against(apart(fit_peer, path, name), ours), "3×"


def main() -> None:
    sections = {"memory": memory_lines, "peers": peer_lines, "cluster": partial(apart, on_cluster)}
    parser = argparse.ArgumentParser(description="Fits on data larger than memory and on a Dask cluster.")
    parser.add_argument("--rows", type=int, default=10_000_000, help="the large file has ten times as many")
    parser.add_argument("sections", nargs="*", help=f"some of: {', '.join(sections)}")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(sections):
        parser.error(f"no such section: {', '.join(unknown)}")
    print("| Logit on 10 predictors, from Parquet | Measured | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory(prefix="betahat-scaling-") as folder:
        apart(write_data, path := Path(folder, "data.parquet"), given.rows)
        for name in given.sections or sections:
            for line in sections[name](path, given.rows):
                print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    main()
