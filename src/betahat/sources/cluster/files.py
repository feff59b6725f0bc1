"""A table in files that the workers of a cluster find and read. This machine need not see them."""

import os
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import polars as pl

from betahat.errors import FileError, Notice
from betahat.sources.cluster.client import Cluster, ClusterSource
from betahat.sources.cluster.workers import Partition
from betahat.sources.listing import Listed, Paths, as_names, list_files
from betahat.sources.members import Member, Opening, Wanted, check_columns, open_member, worth_telling
from betahat.sources.source import Source
from betahat.sources.streaming.streams import InFiles
from betahat.sources.verbatim import Contents, contents_of, widest

_PART_ROWS = 1 << 17, 1 << 21  # the fewest and the most, where a file can be split


class _Found(NamedTuple):
    listed: Listed
    names: tuple[str, ...]
    stamp: tuple[int, int]
    height: int | None


class _Part(NamedTuple):
    found: _Found
    opening: Opening
    rows: tuple[int, int] | None  # the first and how many; None for the whole file

    def open(self) -> Member:
        member = Member.open(self.found.listed, self.opening)
        if member.file.stamp != self.found.stamp:
            raise FileError("files.changed", path=member.path)
        return member.part(*self.rows) if self.rows else member


class ClusterFileTable:
    """Parquet and Arrow files are split among the workers; any other file goes to one."""

    def __init__(self, paths: Paths, opening: Opening, cluster: Cluster) -> None:
        names = as_names(paths)
        if "-" in names:
            raise FileError("streaming.stdin_on_cluster")
        # A worker has another working folder.
        whole = [name if name.startswith("~") or "://" in name else os.path.abspath(name) for name in names]  # noqa: PTH100
        [listed] = cluster.gather([cluster.submit(partial(list_files, whole))])
        futures = [cluster.submit(partial(_find, one, opening, len(listed) == 1)) for one in listed]
        found = [one for one in cluster.gather(futures) if one]
        if not found:
            raise FileError("streaming.all_empty", path=names)
        self._cluster, self._flagging, self._files = cluster, opening.flagging, found
        self._parts = _split(found, opening, sum(cluster.client.nthreads().values()))
        self.names = tuple(dict.fromkeys(name for one in found for name in one.names))
        self.notices: Sequence[Notice] = []
        self._latest: tuple[Wanted, Source] | None = None

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> Source:
        check_columns([(one.listed.path, one.names) for one in self._files], columns)
        wanted = Wanted(tuple(columns), frozenset(as_text), frozenset(or_text))
        if not self._latest or self._latest[0] != wanted:
            self._latest = wanted, wanted.settle(self._load, self._flagging)
        return self._latest[1]

    def frames(self) -> Iterator[pl.DataFrame]:
        cluster, alone = self._cluster, len(self._files) == 1
        contents = widest(cluster.gather([cluster.submit(partial(_contents, part)) for part in self._parts]))
        for part in self._parts:
            yield from cluster.gather([cluster.submit(partial(_frames, part, contents, alone))])[0]

    def _load(self, wanted: Wanted) -> Source:
        futures = [self._cluster.submit(partial(_rows, part, wanted)) for part in self._parts]
        paths = [part.found.listed.path for part in self._parts]
        source = ClusterSource(self._cluster, futures, paths, wanted.columns)
        notices = (notice for census in source.censuses for notice in census.notices)
        self.notices = worth_telling([*self.notices, *notices], wanted.or_text)
        if len(self._files) == 1:
            return source
        sizes = dict.fromkeys(map(id, self._files), 0)
        for part, census in zip(self._parts, source.censuses, strict=True):
            sizes[id(part.found)] += census.size
        return InFiles(source, [one.listed.path for one in self._files], list(sizes.values()))


def _split(files: Sequence[_Found], opening: Opening, threads: int) -> list[_Part]:
    fewest, most = _PART_ROWS
    step = min(max(sum(one.height or 0 for one in files) // (2 * max(threads, 1)) + 1, fewest), most)
    parts = []
    for one in files:
        starts = range(0, one.height or 0, step)
        parts += [_Part(one, opening, (start, step)) for start in starts] or [_Part(one, opening, None)]
    return parts


def _find(listed: Listed, opening: Opening, alone: bool) -> _Found | None:
    member = open_member(listed, opening, alone)
    if not member or (not alone and member.is_empty()):
        return None
    return _Found(listed, member.names, member.file.stamp, member.file.height)


def _rows(part: _Part, wanted: Wanted) -> Partition:
    member = part.open()
    return Partition.of(member.pieces(wanted), member.file.notices)


def _contents(part: _Part) -> Contents:
    return contents_of(part.open().file)


def _frames(part: _Part, contents: Contents, alone: bool) -> list[pl.DataFrame]:
    return list(part.open().frames(contents, alone))
