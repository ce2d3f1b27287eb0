"""Tables as Parquet, in the folders that Spark and DuckDB take for partitions."""
from __future__ import annotations

import itertools
import operator
from pathlib import Path

import pyarrow
import pyarrow.parquet

KEY = "input_id"
PART = "part-0.parquet"


def write_partitions(stream: pyarrow.ipc.RecordBatchStreamReader, folder: Path) -> None:
    """A table with no rows still gets a file, so that readers find its columns."""
    names = [name for name in stream.schema.names if name != KEY]
    schema = pyarrow.schema([stream.schema.field(name) for name in names])

    def create(input_id: str) -> pyarrow.parquet.ParquetWriter:
        (folder / f"{KEY}={input_id}").mkdir(parents=True)
        return pyarrow.parquet.ParquetWriter(folder / f"{KEY}={input_id}" / PART, schema, compression="zstd")

    batches = ((metadata["sonde.input_id"], batch) for batch, metadata in stream.iter_batches_with_custom_metadata())
    for input_id, group in itertools.groupby(batches, operator.itemgetter(0)):
        with create(input_id.decode()) as writer:
            for _, batch in group:
                writer.write_batch(batch.select(names))
    if not folder.exists():
        create("0").close()


def holds_only_tables(folder: Path, tables: list[str]) -> bool:
    """Whether it is empty or an older export, and so may be replaced."""
    ours = {path for table in tables for path in folder.glob(f"{table}/{KEY}=*/{PART}")}
    return all(path in ours or path.is_dir() for path in folder.rglob("*"))
