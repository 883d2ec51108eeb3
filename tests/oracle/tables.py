"""Seeded tables. Each has a column of every type, and each column draws its own distribution."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_BLOCK_SIZES = (8, 16, 32, 64, 1024, 2048, 4096, 16384, 32768, 65536)
_ROW_COUNTS = (
    *(size + 1 for size in _BLOCK_SIZES),
    *(0, 1, 300, 5000, 100_000, 400_000),
    *(size - 1 for size in _BLOCK_SIZES),
    *_BLOCK_SIZES,
)
_DISTINCT_COUNTS = (1, 2, 3, 7, 12, 40, 200, 255, 256, 257, 1000, 4097, 20_000, 65_537, 400_000)
# NULL takes a code too, so each limit is met from two below.
_SPANS = (*(2**bits + step for bits in (8, 16, 32) for step in (-2, -1, 0)), 2**64)
_DAYS = (-719_162, 2_932_896)  # The years 1 to 9999.
_MICROS_PER_DAY = 86_400_000_000
_WORDS = ("", "a", "A", "ab", "b ", "o'k", "año", "ÿ", "日本", "a long shared beginning ", "7", "-")


def _pick(rng, options):
    return options[rng.integers(len(options))]


def _integer_pool(rng, count, low, high, strides=(1, 1, 1, 5, 1000)):
    """About `count` values. The first and last are the ends of a span of codes."""
    span = _pick(rng, _SPANS) if rng.random() < 0.4 else count - 1
    stride = _pick(rng, strides)
    if span * stride > high - low:
        span, stride = min(span, high - low), 1
    width = span * stride
    bases = (0, 0, 1, -width // 2, -width // 3, 10_957 * stride, low, high - width)
    base = min(max(_pick(rng, bases), low), high - width)
    codes = rng.integers(0, span, count, np.uint64, endpoint=True)
    if span < count:
        codes = np.arange(span + 1, dtype=np.uint64)
    codes[0], codes[-1] = 0, span
    return (np.sort(codes) * np.uint64(stride) + np.uint64(base % 2**64)).view(np.int64)


def _integers(dtype):
    low, high = int(np.iinfo(dtype).min), int(np.iinfo(dtype).max)
    return lambda rng, n: pa.array(_integer_pool(rng, n, low, high).astype(dtype))


def _decimals(precision, scale):
    def pool(rng, count):
        limit = 10 ** min(precision, 18) - 1
        low = _integer_pool(rng, count, -limit, limit)
        beyond_64_bits = precision > 18 and rng.random() < 0.3
        high = np.sort(rng.integers(-999, 999, len(low))) if beyond_64_bits else low >> 63
        words = pa.py_buffer(np.column_stack([low, high]))
        return pa.Array.from_buffers(pa.decimal128(precision, scale), len(low), [None, words])

    return pool


def _floats(dtype):
    def pool(rng, count):
        limits = np.finfo(dtype)
        exponents = rng.integers(limits.minexp - limits.nmant, limits.maxexp, count)
        shapes = (
            np.arange(count) - count // 3,
            np.round(rng.exponential(50, count), 2),
            rng.normal(0, 1000, count),
            rng.random(count),
            np.ldexp(rng.uniform(-0.99, 0.99, count), exponents // _pick(rng, (1, 8))),
        )
        specials = _pick(rng, ([], [], [], [-0.0, 0.0], [np.nan], [np.inf, -np.inf, np.nan, -0.0]))
        return pa.array(np.sort(np.append(_pick(rng, shapes), specials)).astype(dtype))

    return pool


def _dates(rng, count):
    return pa.array(
        _integer_pool(rng, count, *_DAYS, strides=(1, 1, 7)).astype(np.int32), pa.date32()
    )


def _timestamps(unit, low, high):
    strides = (1, 10**6, 60 * 10**6, 3600 * 10**6, _MICROS_PER_DAY + 1)
    return lambda rng, n: pa.array(_integer_pool(rng, n, low, high, strides), pa.timestamp(unit))


def _texts(rng, count):
    numbers = pa.array(np.arange(count)).cast(pa.string())
    if rng.random() < 0.2:
        return numbers
    words = pa.array(_WORDS).take(rng.integers(0, len(_WORDS), count))
    return words if count < len(_WORDS) else pc.binary_join_element_wise(words, numbers, "")


_POOLS = {
    "flag": lambda rng, count: pa.array([False, True][:count]),
    **{f"i{bits}": _integers(f"int{bits}") for bits in (8, 16, 32, 64)},
    **{f"u{bits}": _integers(f"uint{bits}") for bits in (8, 16, 32, 64)},
    "f32": _floats(np.float32),
    "f64": _floats(np.float64),
    "score": _floats(np.float64),
    "d9": _decimals(9, 2),
    "d18": _decimals(18, 3),
    "d38": _decimals(38, 10),
    "dt": _dates,
    "ts": _timestamps("us", *(days * _MICROS_PER_DAY for days in _DAYS)),
    "ns": _timestamps("ns", -(2**62), 2**62),
    "s": _texts,
    "tag": lambda rng, count: _texts(rng, min(count, 40)),
}


def _skewed_indices(rng, rows, count):
    skew = _pick(rng, ("uniform", "uniform", "zipf", "hot", "sorted"))
    indices = rng.integers(0, count, rows)
    if skew == "zipf":
        indices = rng.permutation(count)[(rng.zipf(1.3, rows) - 1) % count]
    elif skew == "hot":
        indices[rng.random(rows) < 0.9] = rng.integers(count)
    if rows > 1:
        indices[rng.choice(rows, 2, replace=False)] = (0, count - 1)
    return np.sort(indices) if skew == "sorted" else indices


def _column(rng, rows, make_pool):
    count = min(_pick(rng, _DISTINCT_COUNTS), max(2 * rows, 300))
    pool = make_pool(rng, count)
    null_share = rng.choice((0, 0.01, 0.3, 1), p=(0.55, 0.22, 0.2, 0.03))
    indices = _skewed_indices(rng, rows, len(pool))
    return pool.take(pa.array(indices, mask=rng.random(rows) < null_share))


def _piece(rng, first, end):
    columns = {name: _column(rng, end - first, pool) for name, pool in _POOLS.items()}
    return pa.table({"id": np.arange(first, end, dtype=np.int32), **columns})


def make_pieces(seed):
    """One piece, or several whose dictionaries and ranges differ. `id` numbers the rows."""
    rng = np.random.default_rng(seed)
    rows = _ROW_COUNTS[seed % len(_ROW_COUNTS)]
    cuts = rng.integers(0, rows + 1, rng.integers(1, 4)).tolist() if rng.random() < 0.25 else []
    edges = [0, *sorted(cuts), rows]
    return [_piece(rng, edges[i], edges[i + 1]) for i in range(len(edges) - 1)]
