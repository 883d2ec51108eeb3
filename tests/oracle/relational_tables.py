"""Tables of several sizes with the same columns, whose keys overlap, so that any two can be joined.

Every number is a small multiple of a half, so sums are exact in any type and order.
"""

from decimal import Decimal

import numpy as np
import pyarrow as pa

ROWS = {"nothing": 0, "tiny": 6, "few": 14, "small": 40, "grown": 150, "large": 50_000}
# Columns of one family can be compared, whatever their types.
FAMILIES = {
    **dict.fromkeys(("id", "k", "hot", "n", "big", "price", "ratio"), "number"),
    "sparse": "sparse",
    **dict.fromkeys(("s", "tag"), "text"),
    **dict.fromkeys(("d", "ts"), "time"),
}
UNIQUE = ("id", "sparse")
HOT_SHARE = 0.9
TAGS = ("", "a", "A", "é", "a text too long to be held inline")
FIRST_DAY = np.datetime64("2024-02-27")


def key_count(rows):
    return min(4 + rows // 4, 2000)


def commonest_share(table, column):
    """About the share of the rows that the column's commonest value has."""
    rows = max(ROWS[table], 1)
    shares = {"hot": HOT_SHARE, "n": 0.15, "tag": 0.25, **dict.fromkeys(UNIQUE, 1 / rows)}
    return shares.get(column, 1.5 / key_count(rows))


def make_table(rows, seed):
    rng = np.random.default_rng(seed)

    def keys():
        return rng.integers(0, key_count(rows), rows)

    def halves():
        return keys() + (rng.random(rows) < 0.2) / 2

    def some_null(values, kind=None):
        return pa.array(values, kind, mask=rng.random(rows) < 0.12)

    places = rng.permutation(rows + rows // 3)[:rows]
    return pa.table(
        {
            "id": rng.permutation(rows).astype(np.int32),
            "k": some_null(keys().astype(np.int32)),
            "hot": some_null(np.where(rng.random(rows) < HOT_SHARE, 2, keys()).astype(np.int16)),
            "n": some_null(rng.integers(-2, 6, rows).astype(np.int32)),
            "big": keys(),
            "price": some_null([Decimal(half) for half in halves()], pa.decimal128(9, 2)),
            "ratio": some_null(halves()),
            "sparse": some_null((places - 3) * 2**40 + places**2),
            "s": some_null([f"key {key}" for key in keys()], pa.string()),
            "tag": some_null(rng.choice(TAGS, rows).tolist(), pa.string()),
            "d": some_null(FIRST_DAY + keys()),
            "ts": some_null(FIRST_DAY + (24 * halves()).astype("m8[h]").astype("m8[us]")),
        }
    )


def make_pieces():
    """`grown` is appended piece by piece. It is sorted, so that their ranges and texts differ."""
    pieces = {name: [make_table(rows, seed)] for seed, (name, rows) in enumerate(ROWS.items())}
    grown = pieces["grown"][0].sort_by("k")
    return pieces | {"grown": [grown[:110], grown[110:142], grown[142:]]}
