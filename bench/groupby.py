"""The ten groupby questions of db-benchmark, on data with its distributions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl
import pyarrow
import pyarrow.compute
from numpy.typing import NDArray

from bench.generate import CHUNK, dictionary, random_table, text
from bench.workload import Question, Workload

SIZES = [10**7, 10**8]
KEYS = ["id1", "id2", "id3", "id4", "id5", "id6"]


@dataclass(frozen=True)
class Variant:
    factor: int = 100
    is_sorted: bool = False
    null_share: float = 0
    hot_share: float = 0


VARIANTS = {
    "k100": Variant(),
    "k10": Variant(factor=10),
    "k2": Variant(factor=2),
    "sorted": Variant(is_sorted=True),
    "nulls": Variant(null_share=0.05),
    "hot": Variant(hot_share=0.9),
}

v1, v2, v3 = pl.col("v1"), pl.col("v2"), pl.col("v3")

QUESTIONS = [
    Question(
        "q1 sum by id1",
        "select id1, sum(v1) as total from t group by id1",
        lambda t: t.group_by("id1").agg(v1.sum()),
    ),
    Question(
        "q2 sum by id1, id2",
        "select id1, id2, sum(v1) as total from t group by id1, id2",
        lambda t: t.group_by("id1", "id2").agg(v1.sum()),
    ),
    Question(
        "q3 sum and mean by id3",
        "select id3, sum(v1) as total, avg(v3) as mean from t group by id3",
        lambda t: t.group_by("id3").agg(v1.sum(), v3.mean()),
    ),
    Question(
        "q4 means by id4",
        "select id4, avg(v1) as mean1, avg(v2) as mean2, avg(v3) as mean3 from t group by id4",
        lambda t: t.group_by("id4").agg(v1.mean(), v2.mean(), v3.mean()),
    ),
    Question(
        "q5 sums by id6",
        "select id6, sum(v1) as total1, sum(v2) as total2, sum(v3) as total3 from t group by id6",
        lambda t: t.group_by("id6").agg(v1.sum(), v2.sum(), v3.sum()),
    ),
    Question(
        "q6 median and deviation by id4, id5",
        "select id4, id5, quantile_cont(v3, 0.5) as middle, stddev(v3) as spread from t "
        "group by id4, id5",
        lambda t: t.group_by("id4", "id5").agg(middle=v3.median(), spread=v3.std()),
    ),
    Question(
        "q7 range by id3",
        "select id3, max(v1) - min(v2) as span from t group by id3",
        lambda t: t.group_by("id3").agg(v1.max(), v2.min()).select("id3", span=v1 - v2),
    ),
    Question(
        "q8 largest two by id6",
        "select id6, unnest(max(v3, 2)) as large from t where v3 is not null group by id6",
        lambda t: (
            t.drop_nulls("v3").group_by("id6").agg(v3.top_k(2)).explode("v3", empty_as_null=False)
        ),
    ),
    Question(
        "q9 correlation by id2, id4",
        "select id2, id4, pow(corr(v1, v2), 2) as fit from t group by id2, id4",
        lambda t: t.group_by("id2", "id4").agg(fit=pl.corr(v1, v2) ** 2),
    ),
    Question(
        "q10 sum and count by six keys",
        f"select {', '.join(KEYS)}, sum(v3) as total, count(*) as n from t group by all",
        lambda t: t.group_by(KEYS).agg(v3.sum(), pl.len()),
    ),
]


def labels(digits: int, numbers: NDArray[np.int64]) -> pyarrow.Array:
    padded = pyarrow.compute.ascii_lpad(pyarrow.array(numbers + 1).cast("string"), digits, "0")
    return pyarrow.compute.binary_join_element_wise("id", padded, "")


def generate(rows: int, variant: Variant) -> pyarrow.Table:
    few, many = variant.factor, max(rows // variant.factor, 1)
    sizes = dict(zip(KEYS, [few, few, many, few, few, many], strict=True))
    short = dictionary(few, partial(labels, 3))
    strings = {"id1": short, "id2": short, "id3": dictionary(many, partial(labels, 10))}
    chooser = np.random.default_rng([rows, few])
    hot_keys = {name: chooser.integers(size) for name, size in sizes.items()}
    null_keys = {name: np.zeros(size, bool) for name, size in sizes.items()}
    for is_null in null_keys.values():
        chosen = chooser.choice(len(is_null), int(variant.null_share * len(is_null)), replace=False)
        is_null[chosen] = True
    # With a chunk for each value of id1, sorting every chunk sorts the table.
    chunk = -(-rows // few) if variant.is_sorted else CHUNK

    def columns(random: np.random.Generator, first: int, count: int) -> dict[str, pyarrow.Array]:
        keys = {
            name: random.integers(size, size=count, dtype=np.int32) for name, size in sizes.items()
        }
        if variant.hot_share:
            is_hot = random.random(count) < variant.hot_share
            for name, key in keys.items():
                key[is_hot] = hot_keys[name]
        if variant.is_sorted:
            keys["id1"][:] = first // chunk
            order = pyarrow.compute.sort_indices(
                pyarrow.record_batch(keys), [(name, "ascending") for name in KEYS[1:]]
            ).to_numpy()
            keys = {name: key[order] for name, key in keys.items()}
        values = {
            "v1": random.integers(1, 6, count, dtype=np.int32),
            "v2": random.integers(1, 16, count, dtype=np.int32),
            "v3": random.integers(10**8 + 1, size=count) / 10**6,
        }
        made = {}
        for name, key in keys.items():
            mask = null_keys[name][key] if variant.null_share else None
            if name in strings:
                made[name] = text(pyarrow.array(key, mask=mask), strings[name])
            else:
                made[name] = pyarrow.array(key + 1, mask=mask)
        for name, value in values.items():
            mask = random.random(count) < variant.null_share if variant.null_share else None
            made[name] = pyarrow.array(value, mask=mask)
        return made

    return random_table(rows, columns, chunk)


def workloads(sizes: list[int] | None, variants: list[str]) -> Iterator[Workload]:
    for rows in sizes or SIZES:
        for name in variants:
            make = partial(generate, rows, VARIANTS[name])
            yield Workload("groupby", name, rows, make, QUESTIONS)
