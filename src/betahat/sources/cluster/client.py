"""A source whose rows stay on the workers of a Dask cluster."""

import pickle
import threading
import uuid
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import accumulate
from typing import Any

import distributed
import numpy as np
from dask.task_spec import DataNode, Task, TaskRef

from betahat.errors import BetahatError, ModelError, OptionError
from betahat.language import Message, current_code
from betahat.progress import Advance, progress
from betahat.sources.cluster import workers
from betahat.sources.rows import Rows
from betahat.sources.source import Summary
from betahat.sources.streaming.pieces import common_kinds
from betahat.sources.streaming.streams import Passes

_FAN_IN = 16  # summaries to a merge
_SMALL_JOB = 1 << 14  # bytes that are cheaper sent with every task than fetched by the workers
_POLL = 0.2  # seconds between looks at the progress
_PATIENCE = 30  # seconds to wait for a first worker


class Cluster:
    """The user's client, or one of our own to the scheduler at an address."""

    def __init__(self, target: Any) -> None:
        self.client = _connect(target) if isinstance(target, str) else target
        if isinstance(target, str):
            weakref.finalize(self, self.client.close)

    def submit(self, function: Callable[..., Any], *futures: Any) -> Any:
        """The future of `function` on the results of `futures`, or of its `BetahatError`."""
        with self.failing():
            key = f"betahat-read-{uuid.uuid4().hex}"
            return self.client.submit(workers.guarded, current_code(), function, *futures, key=key)

    def gather(self, futures: Sequence[Any]) -> list[Any]:
        """The results of `submit`. The first error among them is raised."""
        with progress(Message("streaming.reading"), len(futures)) as advance:
            return [self.result(future, [(future, 1)], advance) for future in futures]

    def result(self, future: Any, steps: Iterable[tuple[Any, int]], advance: Advance) -> Any:
        """Wait for a future, and report the size of each of the `steps` to it as that is done."""
        # Not `result(timeout=)`, which would abandon a slow transfer each time.
        waiting, done = dict(steps), threading.Event()
        with self.failing():
            future.add_done_callback(lambda _: done.set())
            while not (future.done() or done.wait(_POLL)):
                advance(sum(waiting.pop(step) for step in list(waiting) if step.done()))
            result = future.result()
        advance(sum(waiting.values()))
        if isinstance(result, BetahatError):
            raise result
        return result

    @contextmanager
    def failing(self) -> Iterator[None]:
        if self.client.status in ("closing", "closed"):
            raise ModelError("streaming.cluster_lost")
        try:
            yield
        except (CancelledError, distributed.KilledWorker, distributed.comm.CommClosedError) as error:
            raise ModelError("streaming.cluster_lost") from error


class ClusterSource:
    """`partitions` are futures of `workers.Partition`, in row order; `places` name them in errors."""

    stable = True

    def __init__(
        self,
        cluster: Cluster,
        partitions: Sequence[Any],
        places: Sequence[str | Message],
        names: Sequence[str],
    ) -> None:
        self._cluster, self._partitions, self._passes = cluster, partitions, Passes()
        self.censuses: list[workers.Census] = cluster.gather(
            [cluster.submit(workers.census_of, one) for one in partitions]
        )
        placed = zip(places, self.censuses, strict=True)
        self._kinds = common_kinds(names, ((place, kinds) for place, one in placed for kinds in one.kinds))
        self._starts = [0, *accumulate(census.size for census in self.censuses)]
        self._used = [at for at, census in enumerate(self.censuses) if census.size] or [0]
        self.size = self._starts[-1]

    def head(self) -> Rows:
        return self._head

    def reduce(
        self, task: Callable[[Rows], Summary], merge: Callable[[Summary, Summary], Summary], block_rows: int
    ) -> Summary:
        job = workers.Job(task, merge, block_rows, self._kinds, current_code(), np.geterr())
        graph, leaves, root = self._graph(workers.packed(job))
        with self._passes.next(self.size) as advance:
            with self._cluster.failing():
                *steps, last = self._cluster.client.get(graph, [*leaves, root], sync=False)
            sizes = (self.censuses[at].size for at in self._used)
            return pickle.loads(self._cluster.result(last, zip(steps, sizes, strict=True), advance))

    @cached_property
    def _head(self) -> Rows:
        head = self._cluster.submit(
            partial(workers.head_of, kinds=self._kinds), self._partitions[self._used[0]]
        )
        return self._cluster.gather([head])[0]

    def _graph(self, job: bytes) -> tuple[dict[Any, Any], list[Any], Any]:
        """One pass as a tree of merges, whose shape does not depend on which worker does what."""
        token, lang, graph = uuid.uuid4().hex, current_code(), dict[Any, Any]()
        shared: Any = job
        if len(job) > _SMALL_JOB:
            shared = TaskRef(f"betahat-job-{token}")
            graph[shared.key] = DataNode(shared.key, job)

        def step(function: Callable[..., bytes], *arguments: Any) -> Any:
            key = (f"betahat-{function.__name__}-{token}", len(graph))
            graph[key] = Task(key, workers.guarded, lang, function, shared, *arguments)
            return key

        level = leaves = [
            step(workers.summarise, TaskRef(self._partitions[at].key), self._starts[at], self._expected(at))
            for at in self._used
        ]
        while len(level) > 1:
            groups = (level[at : at + _FAN_IN] for at in range(0, len(level), _FAN_IN))
            level = [step(workers.combine, *map(TaskRef, group)) for group in groups]
        return graph, leaves, level[0]

    def _expected(self, at: int) -> tuple[int, bytes]:
        return self.censuses[at].size, self.censuses[at].checksum


def _connect(address: str) -> Any:
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OptionError("streaming.no_scheduler", address=address) from error
    try:
        client.wait_for_workers(1, timeout=_PATIENCE)
    except TimeoutError as error:
        client.close()
        raise OptionError("streaming.no_workers", address=address) from error
    return client
