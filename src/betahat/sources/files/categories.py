"""The order of pandas' categories in a Parquet or Arrow file, which polars forgets and pyarrow can read."""

from importlib import import_module

from betahat.sources.files.stored import Stored
from betahat.sources.rows import sort_labels


def pandas_levels(stored: Stored, kind: str, column: str) -> list[str] | None:
    """A column's categories; None if pandas did not write them, or if they are in our own order anyway."""
    arrow, levels = import_module("pyarrow"), dict[str, None]()
    with stored.failing(arrow.ArrowException), stored.open() as stream:
        if kind == "parquet":
            file = import_module("pyarrow.parquet").ParquetFile(stream)
            schema, batches = file.schema_arrow, file.iter_batches(columns=[column])
        elif kind == "arrow":
            file = arrow.ipc.open_file(stream)
            schema, batches = file.schema, map(file.get_batch, range(file.num_record_batches))
        else:
            batches = arrow.ipc.open_stream(stream)
            schema = batches.schema
        if not schema.pandas_metadata:
            return None
        # A file that was appended to has further categories in its later batches.
        for batch in batches:
            levels |= dict.fromkeys(batch[column].dictionary.drop_null().to_pylist())
    return None if list(levels) == sort_labels(levels, "text") else list(levels)
