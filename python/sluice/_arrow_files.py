"""What the engine asks of PyArrow: reading and writing Arrow IPC, and writing Parquet."""

from __future__ import annotations

import importlib
import io
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

from sluice import _native

if TYPE_CHECKING:
    import pyarrow

_MAGIC = b"ARROW1"
_ROW_GROUP_ROWS = 2**20


def has_pyarrow() -> bool:
    try:
        importlib.import_module("pyarrow")
    except ImportError:
        return False
    return True


def failure_of(error: BaseException) -> tuple[bool, str] | None:
    """If a file is at fault: whether it is only unsupported, and the message."""
    import pyarrow

    if isinstance(error, MemoryError) and not isinstance(error, pyarrow.ArrowMemoryError):
        return None
    if not isinstance(error, pyarrow.ArrowException | OSError | IndexError | UnicodeError):
        return None
    return isinstance(error, NotImplementedError), ascii(str(error))[1:-1]


class _Source(io.RawIOBase):
    """It reads into memory that counts against the limit, and never past the file's end."""

    def __init__(self, file: _native.File) -> None:
        self._file = file
        self._position = 0
        self.size = file.size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.size)[whence]
        return self._position

    def read_buffer(self, size: int) -> pyarrow.Buffer:
        import pyarrow

        if size < 0 or self._position < 0:
            raise OSError("a buffer has an impossible size or place")
        size = max(0, min(size, self.size - self._position))
        block = self._file.read(self._position, size)
        self._position += size
        return pyarrow.foreign_buffer(block.address, size, block)

    def read(self, size: int = -1) -> bytes:
        return bytes(self.read_buffer(self.size if size < 0 else size))


class IpcReader:
    """Gives those fields in that order, or else all. See `io::IpcReader`."""

    def __init__(self, file: _native.File, fields: Sequence[int] | None) -> None:
        import pyarrow.ipc

        self._source = _Source(file)
        is_indexed = self._source.read(len(_MAGIC)) == _MAGIC
        self._source.seek(0)
        # PyArrow gives the included fields in the file's order, and all of them if none is named.
        included = None if fields is None else sorted(fields) or [0]
        options = pyarrow.ipc.IpcReadOptions(use_threads=False, included_fields=included)
        open_reader = pyarrow.ipc.open_file if is_indexed else pyarrow.ipc.open_stream
        self._reader = open_reader(pyarrow.PythonFile(self._source, "r"), options=options)
        schema = self._reader.schema
        places = {field: place for place, field in enumerate(included or [])}
        self._order = list(range(len(schema))) if fields is None else [places[f] for f in fields]
        self.schema = pyarrow.schema([schema.field(place) for place in self._order])
        self.batch_count: int | None = self._reader.num_record_batches if is_indexed else None

    def read(self, index: int) -> tuple[object | None, int]:
        """A capsule of the batch, unless the stream has ended, and the bytes that it took."""
        if self.batch_count is None:
            start = self._source.tell()
            batch = next(self._reader, None)
            size = self._source.tell() - start
        else:
            batch, size = self._reader.get_batch(index), self._source.size // self.batch_count
        if batch is None:
            return None, size
        batch = batch.select(self._order)
        batch.validate(full=True)  # The importer trusts offsets, and a file's may be anything.
        return batch.__arrow_c_array__()[1], size


class _Sink(io.RawIOBase):
    def __init__(self, write: Callable[[bytes], bool]) -> None:
        self._write = write
        self._position = 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def write(self, data: Any) -> int:  # noqa: ANN401 - any buffer.
        if not self._write(bytes(data)):
            raise OSError("the output cannot be written")
        self._position += len(data)
        return len(data)


class _Stream:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def _renamed(
    capsule: object, names: Sequence[str]
) -> tuple[pyarrow.Schema, Iterator[pyarrow.RecordBatch]]:
    import pyarrow

    reader = pyarrow.RecordBatchReader.from_stream(_Stream(capsule))
    schema = pyarrow.schema([f.with_name(n) for f, n in zip(reader.schema, names, strict=True)])
    return schema, (pyarrow.record_batch(batch.columns, schema=schema) for batch in reader)


def write_ipc(
    capsule: object, names: Sequence[str], write: Callable[[bytes], bool], _codec: str
) -> None:
    import pyarrow.ipc

    schema, batches = _renamed(capsule, names)
    with pyarrow.ipc.new_file(_Sink(write), schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


def write_parquet(
    capsule: object, names: Sequence[str], write: Callable[[bytes], bool], codec: str
) -> None:
    import pyarrow.parquet

    schema, batches = _renamed(capsule, names)
    options = {"compression": codec, "store_schema": False}
    with pyarrow.parquet.ParquetWriter(_Sink(write), schema, **options) as writer:
        # Each call starts a row group.
        held: list[pyarrow.RecordBatch] = []
        rows = 0
        for batch in batches:
            if held and rows + len(batch) > _ROW_GROUP_ROWS:
                writer.write_table(pyarrow.Table.from_batches(held))
                held, rows = [], 0
            held.append(batch)
            rows += len(batch)
        if held:
            writer.write_table(pyarrow.Table.from_batches(held))
