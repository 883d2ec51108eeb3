"""Cuts a Parquet dataset or a Dask DataFrame into pieces, each of which one task encodes."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias
from urllib.parse import unquote

import pyarrow
import pyarrow.dataset
import pyarrow.fs

from sluice import _native
from sluice._errors import DataError, FileError
from sluice._frames import table_of_frame

Path: TypeAlias = str | os.PathLike[str]

_MOST_PIECE_ROWS = 2**21
_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"


def _stamp(fragment: pyarrow.dataset.FileFragment) -> tuple[int, int]:
    if isinstance(fragment.filesystem, pyarrow.fs.LocalFileSystem):
        # A copy can keep the time of modification, but not that of change.
        with contextlib.suppress(OSError):
            status = os.stat(fragment.path)
            return status.st_size, status.st_ctime_ns
    info = fragment.filesystem.get_file_info(fragment.path)
    return info.size, info.mtime_ns


@dataclass(frozen=True)
class RowGroups:
    """Neighbouring row groups of a file."""

    fragment: pyarrow.dataset.ParquetFileFragment
    ids: Sequence[int]
    keys: dict[str, pyarrow.Scalar]  # From the names of its folders.
    stamp: tuple[int, int]
    rows: int

    def _batches(self) -> Iterator[pyarrow.RecordBatch]:
        # One at a time, because a fragment of several forgets their order when it is pickled.
        for number in self.ids:
            for batch in self.fragment.subset(row_group_ids=[number]).to_batches(use_threads=False):
                for name, value in self.keys.items():
                    batch = batch.append_column(name, pyarrow.repeat(value, len(batch)))
                yield batch

    def encode(self) -> _native.Partition:
        path = self.fragment.path
        # A lost partition is read again, and must be what it was.
        if _stamp(self.fragment) != self.stamp:
            raise FileError(f'file "{path}" has changed since it was registered')
        try:
            keys = [(name, value.type) for name, value in self.keys.items()]
            schema = pyarrow.schema([*self.fragment.physical_schema, *keys])
            reader = pyarrow.RecordBatchReader.from_batches(schema, self._batches())
            return _native.Partition.from_stream(reader.__arrow_c_stream__())
        except (DataError, OSError, pyarrow.ArrowException) as error:
            raise FileError(f'file "{path}": {error}') from None
        finally:
            pyarrow.default_memory_pool().release_unused()


def _is_data(relative_path: str) -> bool:
    """Writers leave files such as _SUCCESS and .crc, and folders such as _temporary."""
    *folders, name = relative_path.split("/")
    return not any(
        each.startswith(("_", ".")) for each in [name, *(f for f in folders if "=" not in f)]
    )


def _list(path: str) -> Iterator[tuple[pyarrow.fs.FileSystem, str, list[str]]]:
    """Each file, with the folders between the path and it."""
    if "://" in path:
        system, root = pyarrow.fs.FileSystem.from_uri(path)
    else:
        system, root = pyarrow.fs.LocalFileSystem(), os.path.abspath(path)
    if system.get_file_info(root).type == pyarrow.fs.FileType.Directory:
        entries = system.get_file_info(pyarrow.fs.FileSelector(root, recursive=True))
        for file in sorted(entry.path for entry in entries if entry.is_file):
            relative = file[len(root) :].lstrip("/")
            if _is_data(relative):
                yield system, file, relative.split("/")[:-1]
    else:
        for file in [root] if "://" in path else map(os.path.abspath, _native.expand_glob(path)):
            yield system, file, []


def _keys_of(folders: Sequence[Sequence[str]]) -> list[dict[str, pyarrow.Scalar]]:
    """For each file. A key is a BIGINT only if that changes no value, as it would 007."""
    pairs = [[name.split("=", 1) for name in own if "=" in name] for own in folders]
    texts = [{unquote(key): unquote(value) for key, value in own} for own in pairs]
    columns = {}
    for name in dict.fromkeys(name for own in texts for name in own):
        values = [None if own.get(name) == _NULL_KEY else own.get(name) for own in texts]
        column = pyarrow.array(values, pyarrow.string())
        is_whole = all(
            re.fullmatch("0|-?[1-9][0-9]{0,17}", value) for value in values if value is not None
        )
        columns[name] = column.cast(pyarrow.int64()) if is_whole else column
    return [{name: columns[name][index] for name in own} for index, own in enumerate(texts)]


def _cut(
    fragment: pyarrow.dataset.ParquetFileFragment, keys: dict[str, pyarrow.Scalar], most_rows: int
) -> Iterator[RowGroups]:
    keys = {
        name: value for name, value in keys.items() if name not in fragment.physical_schema.names
    }
    stamp = _stamp(fragment)
    ids: list[int] = []
    rows = 0
    for group in fragment.row_groups:
        if ids and rows + group.num_rows > most_rows:
            yield RowGroups(fragment, ids, keys, stamp, rows)
            ids, rows = [], 0
        ids.append(group.id)
        rows += group.num_rows
    yield RowGroups(fragment, ids, keys, stamp, rows)


def cut_parquet(source: Path | Sequence[Path], fewest: int) -> list[RowGroups]:
    """There are at least `fewest` pieces, if the row groups allow it."""
    parquet = pyarrow.dataset.ParquetFileFormat(
        coerce_int96_timestamp_unit="us", page_checksum_verification=True
    )
    fragments: list[pyarrow.dataset.ParquetFileFragment] = []
    folders = []
    rows = 0
    for given in [source] if isinstance(source, str | os.PathLike) else source:
        path = os.fspath(given)
        before, file = len(fragments), path
        try:
            for system, file, own in _list(path):
                fragments.append(parquet.make_fragment(file, system))
                folders.append(own)
                rows += fragments[-1].metadata.num_rows
        except (OSError, pyarrow.ArrowException) as error:
            raise FileError(f'file "{file}": {error}') from None
        if len(fragments) == before:
            raise FileError(f'no file matches "{path}"')
    if not fragments:
        raise FileError("the list of files is empty")
    most_rows = min(rows // (4 * fewest), _MOST_PIECE_ROWS)
    pairs = zip(fragments, _keys_of(folders), strict=True)
    return [piece for fragment, keys in pairs for piece in _cut(fragment, keys, most_rows)]


def encode_frame(frame: Any, is_stand_in: bool = False) -> _native.Partition:  # noqa: ANN401
    """Its index becomes a column as it does in one process.

    pandas gives a column without values any type, so that is left for other partitions to say, or
    else for the stand-in that Dask keeps of the whole frame.
    """
    table = table_of_frame(frame)
    for index, column in enumerate(table.columns):
        if column.null_count == len(table) and not is_stand_in:
            table = table.set_column(index, table.column_names[index], pyarrow.nulls(len(table)))
    return _native.Partition.from_stream(table.__arrow_c_stream__())
