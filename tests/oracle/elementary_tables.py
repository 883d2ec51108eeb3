"""Derives the constants of src/function/scalar/elementary.inc.

To write them again: `cd tests; python -m oracle.elementary_tables`.
"""

import math
import re
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from oracle.exact_reals import atan, pi, precisely, sin

PATH = Path(__file__).parents[2] / "src/function/scalar/elementary_tables.inc"
HEADING = """\
// Written by tests/oracle/elementary_tables.py, which sums each series to 50 digits or more.
// A row's parts add up to its value. Leading parts are short, so that products with them are exact.
"""


def literal(value):
    return re.sub(r"\.?0*p", "p", float(value).hex())


def parts(value, *bits, units=()):
    """Leading parts of so many bits each, or multiples of these units, and then the rest."""
    rest, found = Fraction(value), []
    for index in range(len(bits or units)):
        unit = units[index] if units else Fraction(2) ** (math.frexp(rest)[1] - bits[index])
        found.append(round(rest / unit) * unit)
        rest -= found[-1]
    return "{" + ", ".join(map(literal, [*found, rest])) + "}"


def constant(comment, name, row):
    return f"\n// {comment}\nCONSTANT f64 {name}[{row.count(',') + 1}] = {row};\n"


def table(comment, declarator, rows, in_line=2):
    lines = (", ".join(rows[at : at + in_line]) for at in range(0, len(rows), in_line))
    body = "".join(f"    {line},\n" for line in lines)
    return f"\n// {comment}\nCONSTANT {declarator.format(len(rows))} = {{\n{body}}};\n"


def text():
    with precisely():
        ln2, step = Decimal(2).ln(), pi() / 128
        # Sums of these parts are exact, for any exponent of a double.
        grid = [Fraction(1, 2**42)]
        logs = [parts((Decimal(128) / j).ln(), units=grid) for j in range(91, 182)]
        powers = [parts((ln2 * j / 64).exp(), 26) for j in range(64)]
        sines = [parts(round(sin(step * j), 45), 26) for j in range(65)]
        angles = [parts(atan(Decimal(j) / 32), 26) for j in range(33)]
        turns = math.floor(2 ** (32 * 37) / (2 * Fraction(pi())))
        words = [f"0x{turns >> 32 * at & 0xFFFFFFFF:08x}u" for at in reversed(range(39))]
        sections = [
            constant("ln(2)", "kLn2", parts(ln2, units=grid)),
            constant("ln(2) / 64", "kExpStep", parts(ln2 / 64, 36)),
            constant("1 / ln(2)", "kLog2OfE", parts(1 / ln2, 26)),
            constant("1 / ln(10)", "kLog10OfE", parts(1 / Decimal(10).ln(), 26)),
            constant("pi / 2", "kRightAngle", parts(pi() / 2, 26)),
            constant(
                "pi / 128",
                "kAngleStep",
                parts(step, units=[Fraction(1, 2**bit) for bit in (32, 59, 86)]),
            ),
            table("ln(128 / j), for j from 91", "f64 kLogs[{}][2]", logs),
            table("2^(j / 64)", "f64 kPowersOfTwo[{}][2]", powers),
            table("sin(j * pi / 128)", "f64 kSines[{}][2]", sines),
            table("atan(j / 32)", "f64 kArctangents[{}][2]", angles),
            table("1 / (2 * pi), from 64 bits before its point", "u32 kTurnBits[{}]", words, 7),
        ]
    return HEADING + "".join(sections)


if __name__ == "__main__":
    PATH.write_text(text())
