"""Just enough of the wire formats to hand records to Hadoop and to find a file's marker."""

import os
import struct
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

IO = "org.apache.hadoop.io."
TEXT, BYTES, NULL = IO + "Text", IO + "BytesWritable", IO + "NullWritable"
INT, LONG = IO + "IntWritable", IO + "LongWritable"
NAME_NUMBER = "hseq.jobs.NameNumber"

MARKER = b"hseq sync marker"

Place = TypeVar("Place", Path, str)
"""A local path or a URI."""

Record = tuple[bytes, bytes]
"""A serialized key and value."""


def i32(number: int) -> bytes:
    return struct.pack(">i", number)


def i64(number: int) -> bytes:
    return struct.pack(">q", number)


def text(value: str | bytes) -> bytes:
    data = value.encode() if isinstance(value, str) else value
    if len(data) < 128:
        return bytes([len(data)]) + data
    size = (len(data).bit_length() + 7) // 8
    return bytes([0x90 - size]) + len(data).to_bytes(size, "big") + data


def blob(data: bytes) -> bytes:
    """A BytesWritable."""
    return i32(len(data)) + data


def utf(value: str) -> bytes:
    """As writeUTF, which encodes each UTF-16 unit alone and NUL in two bytes."""
    units = "".join(chr(unit) for (unit,) in struct.iter_unpack(">H", value.encode("utf-16-be")))
    data = units.encode(errors="surrogatepass").replace(b"\0", b"\xc0\x80")
    return struct.pack(">H", len(data)) + data


def to_raw(records: Iterable[Record]) -> bytes:
    """As `cat --format raw` prints them."""
    return b"".join(blob(key) + blob(value) for key, value in records)


def from_raw(raw: bytes) -> list[Record]:
    fields, at = [], 0
    while at < len(raw):
        end = at + 4 + int.from_bytes(raw[at : at + 4], "big")
        fields.append(raw[at + 4 : end])
        at = end
    return list(zip(fields[::2], fields[1::2], strict=True))


def write(
    hadoop: Callable[..., object],
    path: Place,
    classes: tuple[str, str],
    records: Iterable[Record],
    *flags: object,
) -> Place:
    """Has Hadoop deserialize the records and append them to a new file."""
    with tempfile.NamedTemporaryFile() as raw:
        raw.write(to_raw(records))
        raw.flush()
        hadoop("write", raw.name, path, "--key-class", classes[0], "--value-class", classes[1], *flags)
    return path


def header_size(file: bytes) -> int:
    """Of a version 6 header whose strings are all under 128 bytes."""

    def skip_strings(at: int, count: int) -> int:
        for _ in range(count):
            assert file[at] < 128
            at += 1 + file[at]
        return at

    assert file.startswith(b"SEQ\x06")
    at = skip_strings(4, 2)
    at = skip_strings(at + 2, file[at])
    return skip_strings(at + 4, 2 * int.from_bytes(file[at : at + 4], "big")) + len(MARKER)


def with_fixed_marker(file: bytes) -> bytes:
    """The marker is random, and all that differs between two runs of a writer."""
    end = header_size(file)
    return file.replace(file[end - len(MARKER) : end], MARKER)


def header(key_class: str, value_class: str, codec: str | None = None) -> bytes:
    """Of an uncompressed file or, given a codec's class, of one that compresses each value."""
    layout = b"\1\0" + text(f"{IO}compress.{codec}") if codec else b"\0\0"
    return b"SEQ\x06" + text(key_class) + text(value_class) + layout + i32(0) + MARKER


def framed(key: bytes, value: bytes) -> bytes:
    """A record as a file holds it."""
    return i32(len(key) + len(value)) + i32(len(key)) + key + value


def sparse_file(path: Path, sizes: list[int]) -> Path:
    """BytesWritables of these sizes under falling keys. Each is zeros between `<` and `>`."""
    with path.open("wb") as file:
        file.write(header(INT, BYTES))
        for number, size in enumerate(sizes):
            sync = b"\xff" * 4 + MARKER if number else b""
            file.write(sync + i32(8 + size) + i32(4) + i32(len(sizes) - number) + i32(size) + b"<")
            file.seek(size - 2, os.SEEK_CUR)
            file.write(b">")
    return path
