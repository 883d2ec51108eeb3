"""Writes Parquet files field by field, for what only old or careless writers would produce.

A Thrift struct is a dict from field ids to values, as in the format's parquet.thrift.
"""

import struct

INT32, BYTE_ARRAY = 1, 6
PLAIN, RLE, BIT_PACKED, DELTA, DELTA_LENGTHS, DICTIONARY = 0, 3, 4, 5, 6, 8
SNAPPY = 1


class Long(int):
    """An i64. A plain int is an i32."""


def varint(number):
    low = number & 0x7F
    return bytes([low]) if number == low else bytes([low | 0x80]) + varint(number >> 7)


def zigzag(number):
    return varint((number << 1) ^ (number >> 63))


def wire_type(value):
    if isinstance(value, bool):
        return 1 if value else 2
    return {int: 5, Long: 6, bytes: 8, list: 9, dict: 12}[type(value)]


def thrift(value):
    match value:
        case bool():
            return b""
        case int():
            return zigzag(value)
        case bytes():
            return varint(len(value)) + value
        case list():
            head = bytes([0xF0 | wire_type(value[0])]) + varint(len(value))
            return head + b"".join(map(thrift, value))
    fields = (bytes([wire_type(v)]) + zigzag(key) + thrift(v) for key, v in value.items())
    return b"".join(fields) + b"\0"


def ints(*values):
    return struct.pack(f"<{len(values)}i", *values)


def sized(*texts):
    return b"".join(ints(len(text)) + text for text in texts)


def run(level, rows):
    return varint(rows << 1) + bytes([level])


def page(rows, body, encoding=PLAIN, levels=RLE):
    header = {1: rows, 2: encoding, 3: levels, 4: RLE}
    return thrift({1: 0, 2: len(body), 3: len(body), 5: header}) + body


def dictionary_page(entries, body):
    return thrift({1: 2, 2: len(body), 3: len(body), 7: {1: entries, 2: PLAIN}}) + body


def write(path, rows, pages, *, node=None, metadata=None, chunk=None, writer="unknown"):
    """One row group of one nullable INT32 column `v`, unless the dicts replace those fields."""
    node = {1: INT32, 3: 1, 4: b"v"} | (node or {})
    size = Long(len(pages))
    usual = {1: node[1], 2: [PLAIN], 3: [b"v"], 4: 0, 5: Long(rows), 6: size, 7: size, 9: Long(4)}
    chunk = {2: Long(4), 3: usual | (metadata or {})} | (chunk or {})
    footer = thrift(
        {
            1: 1,
            2: [{4: b"schema", 5: 1}, node],
            3: Long(rows),
            4: [{1: [chunk], 2: size, 3: Long(rows)}],
            6: writer.encode(),
            7: [{1: {}}],
        }
    )
    with open(path, "wb") as file:
        file.write(b"PAR1" + pages + footer + ints(len(footer)) + b"PAR1")
