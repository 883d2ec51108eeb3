"""Elementary functions of Decimals, to far more digits than a double has."""

import decimal
import functools
from decimal import Decimal

DIGITS = 50
_CONTEXT = decimal.Context(DIGITS, Emin=-9999, Emax=9999)


def precisely(digits=DIGITS):
    return decimal.localcontext(_CONTEXT, prec=digits)


def atan(x):
    """Halves the angle until Gregory's series is short."""
    if abs(x) > Decimal("0.1"):
        return 2 * atan(x / (1 + (1 + x * x).sqrt()))
    total, power, n = Decimal(0), +x, 1
    while total + power / n != total:
        total, power, n = total + power / n, -power * x * x, n + 2
    return total


@functools.cache
def pi():
    """With enough digits to reduce the greatest double."""
    with precisely(450):
        return 4 * atan(Decimal(1))


def sin(x, quarter_turns=0):
    with precisely(450):
        x += quarter_turns * pi() / 2
        half_turns = round(x / pi())
        x = (x - half_turns * pi()) * (-1 if half_turns % 2 else 1)
    total, term, n = Decimal(0), +x, 1
    while total + term != total:
        total, term, n = total + term, -term * x * x / ((n + 1) * (n + 2)), n + 2
    return total


def cos(x):
    return sin(x, 1)


def atan2(y, x):
    if x == 0:
        return (pi() / 2).copy_sign(y)
    return atan(y / x) + (pi().copy_sign(y) if x < 0 else 0)


def _other_leg(x):
    return ((1 - x) * (1 + x)).sqrt()


# By their names in SQL.
FUNCTIONS = {
    "ln": Decimal.ln,
    "log2": lambda x: x.ln() / Decimal(2).ln(),
    "log10": Decimal.log10,
    "log": lambda base, x: x.ln() / base.ln(),
    "exp": Decimal.exp,
    "pow": lambda x, y: (abs(x).ln() * y).exp() * (-1 if x < 0 and int(y) % 2 else 1),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: sin(x) / cos(x),
    "cot": lambda x: cos(x) / sin(x),
    "asin": lambda x: atan2(x, _other_leg(x)),
    "acos": lambda x: atan2(_other_leg(x), x),
    "atan": atan,
    "atan2": atan2,
}
