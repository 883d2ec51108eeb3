"""Random text, made a column at a time: comments, addresses, phone numbers and names."""

import string

import numpy as np
import pyarrow
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bench.generate import in_chunks
from bench.tpch import words

type Bytes = NDArray[np.uint8]
type Integers = NDArray[np.int64]

SENTENCES_AT_ONCE = 2**16
# Each word is this much rarer than the one before it. Query 13's pattern then matches about 1% of
# the orders, as it does in dbgen's text.
FALL_OFF = 0.87
ADDRESS_LETTERS = np.frombuffer(f"{string.ascii_letters}{string.digits}, ".encode(), np.uint8)
COLOURS_IN_A_NAME = 5


def sentences(random: np.random.Generator, count: int) -> Bytes:
    """Follows the specification's grammar. Each sentence has every slot, and leaves some empty."""
    vocabulary = [""]

    def slot(
        choices: list[str], is_filled: NDArray[np.bool_], gap: str = " ", fall_off: float = FALL_OFF
    ) -> Integers:
        first = len(vocabulary)
        vocabulary.extend(gap + word for word in choices)
        return is_filled * (first + (random.geometric(1 - fall_off, count) - 1) % len(choices))

    def share(of_all: float) -> NDArray[np.bool_]:
        return random.random(count) < of_all

    def noun_phrase(is_there: NDArray[np.bool_]) -> list[Integers]:
        form = random.choice(4, count, p=[0.1, 0.25, 0.1, 0.55])
        return [
            slot(words.ADVERBS, is_there & (form == 3)),
            slot([f"{word}," for word in words.ADJECTIVES], is_there & (form == 2)),
            slot(words.ADJECTIVES, is_there & (form > 0)),
            slot(words.NOUNS, is_there),
        ]

    def prepositional_phrase(is_there: NDArray[np.bool_]) -> list[Integers]:
        return [slot([f"{w} the" for w in words.PREPOSITIONS], is_there), *noun_phrase(is_there)]

    always = np.ones(count, np.bool_)
    slots = [
        *noun_phrase(always),
        *prepositional_phrase(share(0.18)),
        slot(words.AUXILIARIES, share(0.03)),
        slot(words.VERBS, always),
        slot(words.ADVERBS, share(0.55)),
        *noun_phrase(has_object := share(0.36)),
        *prepositional_phrase(share(0.57) & ~has_object),
        slot(words.TERMINATORS, always, gap="", fall_off=0.1),
    ]
    chosen = np.column_stack(slots).ravel()
    spelled = pyarrow.array(vocabulary).take(chosen[chosen > 0])
    offsets, letters = spelled.buffers()[1:]
    return np.frombuffer(letters, np.uint8, np.frombuffer(offsets, np.int32)[len(spelled)])


def prose(count: int, seed: int) -> Bytes:
    """The text that every comment is cut from."""

    def part(first: int, size: int) -> Bytes:
        return sentences(np.random.default_rng([seed, first]), size)

    return np.concatenate(in_chunks(count, part, SENTENCES_AT_ONCE))


def prefixes(letters: Bytes, lengths: Integers) -> pyarrow.Array:
    """The start of each row of a matrix. Arrow sees it as a string, and the rest as another."""
    rows, width = letters.shape
    offsets = np.arange(2 * rows + 1, dtype=np.int32) // 2 * width
    offsets[1::2] += lengths
    buffers = [None, pyarrow.py_buffer(offsets), pyarrow.py_buffer(letters)]
    both = pyarrow.Array.from_buffers(pyarrow.string(), 2 * rows, buffers)
    return both.take(np.arange(0, 2 * rows, 2))


def comments(
    random: np.random.Generator, source: Bytes, count: int, shortest: int, longest: int
) -> pyarrow.Array:
    starts = random.integers(len(source) - longest, size=count)
    lengths = random.integers(shortest, longest + 1, count)
    return prefixes(sliding_window_view(source, longest)[starts], lengths)


def addresses(random: np.random.Generator, count: int) -> pyarrow.Array:
    return prefixes(random.choice(ADDRESS_LETTERS, (count, 40)), random.integers(10, 41, count))


def digits(numbers: Integers) -> pyarrow.Array:
    return pyarrow.array(numbers).cast(pyarrow.string())


def phones(random: np.random.Generator, nations: Integers) -> pyarrow.Array:
    local = (random.integers(low, 10 * low, len(nations)) for low in (100, 100, 1000))
    return pc.binary_join_element_wise(*map(digits, (nations + 10, *local)), "-")


def numbered(title: str, numbers: Integers) -> pyarrow.Array:
    return pc.binary_join_element_wise(title, pc.ascii_lpad(digits(numbers), 9, "0"), "#")


def part_names(random: np.random.Generator, count: int) -> pyarrow.Array:
    """A name that repeats a colour is drawn again."""
    chosen = np.zeros((count, COLOURS_IN_A_NAME), np.int64)
    repeats = np.arange(count)
    while len(repeats):
        chosen[repeats] = random.integers(len(words.COLOURS), size=chosen[repeats].shape)
        repeats = repeats[(np.diff(np.sort(chosen[repeats])) == 0).any(axis=1)]
    return pc.binary_join_element_wise(*map(pyarrow.array(words.COLOURS).take, chosen.T), " ")
