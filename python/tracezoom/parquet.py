"""A table as Parquet files, one for each host."""

from __future__ import annotations

import itertools
import os
import urllib.parse
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

# A row group is held whole while it is written.
_ROW_GROUP_BYTES = 32 << 20


def write_by_host(reader: pa.RecordBatchReader, folder: Path) -> list[Path]:
    """A host's rows must come together. The files get their names once all are whole."""
    parts = (
        (host, batch.filter(pc.equal(batch["host"], host)))
        for batch in reader
        for host in batch["host"].unique().to_pylist()
    )
    folder.mkdir(parents=True, exist_ok=True)
    drafts: dict[Path, Path] = {}
    try:
        for host, group in itertools.groupby(parts, lambda part: part[0]):
            path = folder / f"{_file_stem(host)}.parquet"
            if path.exists():
                raise FileExistsError(f"{path} exists already, and was left as it is")
            drafts[path] = folder / f".{path.stem}.{os.getpid()}.partial"
            _write_file((batch for _, batch in group), reader.schema, drafts[path])
        return [draft.rename(path) for path, draft in drafts.items()]
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _file_stem(host: str) -> str:
    """Differs for any two hosts. Spark would skip a name that begins with "." or "_"."""
    stem = urllib.parse.quote(host, safe="")
    return f"%{ord(stem[0]):02X}{stem[1:]}" if stem.startswith((".", "_")) else stem


def _write_file(batches: Iterable[pa.RecordBatch], schema: pa.Schema, path: Path) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        group, size = [], 0
        for batch in batches:
            group.append(batch)
            size += batch.nbytes
            if size >= _ROW_GROUP_BYTES:
                writer.write_table(pa.Table.from_batches(group))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_batches(group))
