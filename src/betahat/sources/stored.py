"""A table in one or more files: held in memory if it fits the budget, and else streamed."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

import polars as pl

from betahat.errors import Notice
from betahat.language import Message
from betahat.progress import progress
from betahat.sources.files import DataFile
from betahat.sources.listing import Paths
from betahat.sources.members import Member, Opening, Wanted, check_columns, open_members, worth_telling
from betahat.sources.source import HEAD_ROWS, Source
from betahat.sources.streaming.pieces import Kinds, Piece, common_kinds
from betahat.sources.streaming.spool import Kept, Spool
from betahat.sources.streaming.streams import InFiles, KeptSource, Pieces, StreamSource
from betahat.sources.verbatim import contents_of, widest

_MOST_COMPRESSION = 1000  # files this many times smaller than the budget are not measured


class FileTable:
    """Any later reading of a file that has changed since it was opened is refused."""

    def __init__(self, paths: Paths, opening: Opening, threads: int, budget: int) -> None:
        members = open_members(paths, opening)
        self._members, self._flagging = members, opening.flagging
        self._threads, self._budget = threads, budget
        self.names = tuple(dict.fromkeys(name for member in members for name in member.names))
        self.files: Sequence[DataFile] = [member.file for member in members]
        self._labelled: set[str] = set()
        self._held: dict[tuple[str, bool], list[Piece]] = {}  # by name and whether as text: one for each file
        self._streamed: tuple[Wanted, Source] | None = None  # the latest

    @property
    def only_file(self) -> DataFile | None:
        """The file that holds the whole table, if one does."""
        return self.files[0] if len(self.files) == 1 and not self._members[0].keys else None

    @property
    def notices(self) -> Sequence[Notice]:
        return worth_telling((notice for file in self.files for notice in file.notices), self._labelled)

    def source(
        self, columns: Sequence[str], as_text: Collection[str] = (), or_text: Collection[str] = ()
    ) -> Source:
        check_columns([(member.path, set(member.names)) for member in self._members], columns)
        self._labelled.update(or_text)
        wanted = Wanted(tuple(columns), frozenset(as_text), frozenset(or_text))
        if self._streamed and self._streamed[0] == wanted:
            return self._streamed[1]
        if self._fits(wanted):
            return wanted.settle(self._hold, self._flagging)
        direct = all(member.file.height is not None for member in self._members)
        self._streamed = wanted, wanted.settle(self._reread if direct else self._spool, self._flagging)
        return self._streamed[1]

    def frames(self) -> Iterator[pl.DataFrame]:
        contents = widest(contents_of(file) for file in self.files)
        for member in self._members:
            yield from member.frames(contents, alone=len(self._members) == 1)

    def _fits(self, wanted: Wanted) -> bool:
        if sum(member.file.stamp[0] for member in self._members) * _MOST_COMPRESSION <= self._budget:
            return True
        held = sum(piece.nbytes for pieces in self._held.values() for piece in pieces)
        unread = self._unread(wanted)
        return held + sum(member.estimated_bytes(unread) for member in self._members) <= self._budget

    def _unread(self, wanted: Wanted) -> Wanted:
        return wanted.only(name for name in wanted.columns if (name, name in wanted.text) not in self._held)

    def _hold(self, wanted: Wanted) -> Source:
        """Only columns that are not yet in memory are read."""
        unread, pieces = self._unread(wanted), []
        if unread.columns or not wanted.columns:
            with progress(Message("streaming.reading"), len(self._members)) as advance:
                for member in self._members:
                    pieces.append(member.read(unread))
                    advance(1)
            self._kinds(unread, [[piece.kinds] for piece in pieces])  # keep nothing of files that disagree
            for name in unread.columns:
                self._held[name, name in wanted.text] = [piece.column(name) for piece in pieces]
        if wanted.columns:
            by_column = (self._held[name, name in wanted.text] for name in wanted.columns)
            pieces = [Piece.beside(same_file) for same_file in zip(*by_column, strict=True)]
        kinds, sizes = self._kinds(wanted, [[piece.kinds] for piece in pieces]), [one.size for one in pieces]
        if len(pieces) == 1:
            return pieces[0].source(kinds, threads=self._threads)
        return self._in_files(KeptSource(pieces.__getitem__, sizes, kinds, self._threads), sizes)

    def _spool(self, wanted: Wanted) -> Source:
        """Slow formats are parsed once."""
        spool, by_file = Spool(0), list[list[Kept]]()
        with spool.filling(), progress(Message("streaming.reading")) as advance:
            for member in self._members:
                by_file.append([])
                for piece in member.pieces(wanted):
                    by_file[-1].append(spool.keep(piece))
                    advance(piece.size)
            kinds = self._kinds(wanted, [[one.kinds for one in kept] for kept in by_file])
        source = KeptSource.of_spool(spool, [one for kept in by_file for one in kept], kinds, self._threads)
        return self._in_files(source, [sum(one.size for one in kept) for kept in by_file])

    def _reread(self, wanted: Wanted) -> Source:
        """Parquet and Arrow files are read again for each pass, which needs no room on disk."""
        first, found = None, []
        for member in self._members:
            head = member.part(0, HEAD_ROWS).read(wanted)
            first = first if first and first.size else head.private()
            found.append([head.kinds, *_later_kinds(member, wanted, head.kinds)])
        assert first
        sizes = [member.file.height or 0 for member in self._members]
        read = partial(_pieces, self._members, wanted)
        source = StreamSource(read, first, sum(sizes), self._kinds(wanted, found), self._threads)
        return self._in_files(source, sizes)

    def _kinds(self, wanted: Wanted, by_file: Sequence[Sequence[Kinds]]) -> Kinds:
        placed = zip(self._members, by_file, strict=True)
        return common_kinds(wanted.columns, ((one.path, kinds) for one, found in placed for kinds in found))

    def _in_files(self, source: Source, sizes: Sequence[int]) -> Source:
        return InFiles(source, [member.path for member in self._members], sizes) if len(sizes) > 1 else source


def _pieces(members: Sequence[Member], wanted: Wanted) -> Pieces:
    for member in members:
        yield from member.pieces(wanted)


def _later_kinds(member: Member, wanted: Wanted, known: Kinds) -> Iterator[Kinds]:
    """The kinds of columns whose first rows are all missing."""
    unknown = set(wanted.columns) - set(known)
    for piece in member.pieces(wanted.only(unknown)) if unknown else ():
        yield piece.kinds
        if not (unknown := unknown - set(piece.kinds)):
            break
