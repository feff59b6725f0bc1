"""Data files as people save them: opening, typing their columns, and writing tables back out.

A `Reader` for each family of formats hands over cells in blocks; one `Typist` decides what they mean.
"""

from betahat.sources.files.datafile import DataFile
from betahat.sources.files.dialect import Dialect
from betahat.sources.files.formats import open_file, read
from betahat.sources.files.options import ReadOptions
from betahat.sources.files.writing import write_table

__all__ = ["DataFile", "Dialect", "ReadOptions", "open_file", "read", "write_table"]
