"""A month of page views, with the skew and the distinct counts of a real web log."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow
import pyarrow.compute
from numpy.typing import NDArray

from bench.generate import dictionary, random_table, scrambled, text
from bench.weblog_queries import FIRST_DAY, QUESTIONS, RARE_WORD
from bench.workload import Workload

Integers = NDArray[np.int64]

SIZES = [10**8]
DAY_S = 86_400
WORD_BITS = 12
WIDTHS = np.array([1920, 1366, 1280, 1536, 1440, 1600, 1024, 2560, 1680, 390], np.int16)
# The values to draw from, for each row. About 17%, 6% and 18% of the rows end up distinct.
USERS, PHRASES, URLS = 0.37, 0.09, 0.22


def skewed(fractions: NDArray[np.float64], size: int, flat_head: float) -> Integers:
    """Turns uniform fractions into ranks below `size`, as frequent as 1 / (rank + flat_head)."""
    ranks: NDArray[np.float64] = flat_head * np.expm1(fractions * np.log1p(size / flat_head))
    return np.minimum(ranks.astype(np.int64), size - 1)


def long_tailed(random: np.random.Generator, count: int, size: int, tail_share: float) -> Integers:
    in_tail = random.random(count) < tail_share
    return np.where(
        in_tail, random.integers(size, size=count), skewed(random.random(count), size, 5)
    )


def vocabulary(consonants: str, vowels: str) -> list[str]:
    syllables = ["".join(pair) for pair in itertools.product(consonants, vowels)]
    words = ["".join(parts) for n in (2, 3) for parts in itertools.product(syllables, repeat=n)]
    chosen = np.random.default_rng(0).choice(len(words), 2**WORD_BITS - 1, replace=False)
    return [RARE_WORD, *(words[index] for index in chosen)]


def three_words(words: pyarrow.Array, numbers: Integers) -> list[pyarrow.Array]:
    """A different three for each number, in no order, since the multiplier is odd."""
    digits = numbers * 0x9E3779B97 + 0x5A5A5A5A5
    return [words.take((digits >> place * WORD_BITS) % len(words)) for place in (2, 1, 0)]


def phrases(words: pyarrow.Array, numbers: Integers) -> pyarrow.Array:
    joined = pyarrow.compute.binary_join_element_wise(*three_words(words, numbers), " ")
    return pyarrow.compute.if_else(numbers == 0, "", joined).cast("large_string")


def urls(words: pyarrow.Array, numbers: Integers) -> pyarrow.Array:
    host, folder, page = three_words(words, numbers)
    parts = ["http://", host, ".example/", folder, "/", page]
    return pyarrow.compute.binary_join_element_wise(*parts, "").cast("large_string")


def generate(rows: int) -> pyarrow.Table:
    latin = pyarrow.array(vocabulary("bdgklmnrst", "aeiou"))
    cyrillic = pyarrow.array(vocabulary("бдгклмнрст", "аеіоу"))  # noqa: RUF001
    all_phrases = dictionary(int(PHRASES * rows) + 2, partial(phrases, cyrillic))
    all_urls = dictionary(int(URLS * rows) + 1, partial(urls, latin))
    models = pyarrow.array(["", *latin[:165].to_pylist()])
    start_s = np.datetime64(FIRST_DAY, "s").astype(np.int64)

    def columns(random: np.random.Generator, first: int, count: int) -> dict[str, object]:
        def sometimes(share: float, ranks: Integers) -> Integers:
            return np.where(random.random(count) < share, 1 + ranks, 0)

        def of_user(salt: int) -> NDArray[np.float64]:
            return scrambled(user, salt) / 2**64 + 0.5

        row = np.arange(first, first + count)
        second = start_s + row * (30 * DAY_S) // rows
        user = skewed(random.random(count), int(USERS * rows) + 1, 300)
        phrase = sometimes(0.13, long_tailed(random, count, len(all_phrases) - 1, 0.6))
        engine = np.where(phrase > 0, 1 + skewed(random.random(count), 90, 0.1), 0)
        model = np.where(of_user(1) < 0.06, 1 + skewed(of_user(2), len(models) - 1, 0.1), 0)
        return {
            "view_id": scrambled(row, 3),
            "seen": (second * 10**6).view("datetime64[us]"),
            "seen_on": pyarrow.array((second // DAY_S).astype(np.int32), pyarrow.date32()),
            "site": (skewed(random.random(count), 6500, 1) * 7919 % 250_007).astype(np.int32),
            "user_id": scrambled(user, 4),
            "address": scrambled(user // 2, 5).astype(np.int32),
            "region": (skewed(of_user(6), 9000, 0.3) * 7919 % 131_071).astype(np.int32),
            "width": WIDTHS[skewed(of_user(7), len(WIDTHS), 2)],
            "engine": engine.astype(np.int16),
            "campaign": sometimes(0.0063, skewed(random.random(count), 18, 0.01)).astype(np.int16),
            "reloaded": (random.random(count) < 0.07).astype(np.int16),
            "model": text(model.astype(np.int32), models),
            "phrase": text(phrase.astype(np.int32), all_phrases),
            "url": text(long_tailed(random, count, len(all_urls), 0.3).astype(np.int32), all_urls),
        }

    return random_table(rows, columns)


def workloads(sizes: list[int] | None) -> Iterator[Workload]:
    for rows in sizes or SIZES:
        make = partial(generate, rows)
        yield Workload("weblog", "views", rows, make, QUESTIONS, free_text=("phrase", "url"))
