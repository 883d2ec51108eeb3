"""Calls of each function, generated from its signature in `sluice_functions()`."""

import itertools
from datetime import datetime

import pyarrow as pa

import sluice
from oracle.compare import rows_of
from oracle.edges import EDGES

WORDS = [
    "",
    "a",
    "abcab",
    " Martha  ",
    "marhta",
    "a,b,,c",
    "Ünï ço\u0301de 🇳🇴👩‍💻\r\n",
    "%41%zz+%C3%A9",
]
COLUMNS = {
    **EDGES,
    "word": pa.array([*WORDS, "lorem ipsum, dolor sit amet " * 5]),
    "piece": pa.array(["", "a", "ab", ",", " ", "o\u0301", "🇳🇴", "rtha", "aba"]),
    "few": pa.array([-40, -3, -1, 0, 1, 2, 3, 12, 34], pa.int32()),
    "real": pa.array([-1e300, -27, -1, -0.5, 1e-310, 2.5e-9, 0.75, 1, 20.25]),
    "end": pa.array(
        datetime.fromisoformat(moment)
        for moment in (
            *("1999-12-31 23:00", "2000-01-31", "2000-01-31 12:00", "2000-02-29", "2000-03-30"),
            *("2000-03-31", "2001-02-28", "2001-02-28 13:00:00.5", "2004-02-29"),
        )
    ),
}

INTEGERS = ["@i8", "@i16", "@i32", "@i64", "@u8", "@u16", "@u32", "@u64", "@d38::hugeint", "@few"]
NUMBERS = [*INTEGERS, "@f32", "@f64", "@real", "@d4", "@d9", "@d18", "@d25", "@d38"]
TIMES = ["@dt", "@ts", "@end", "@ns", "@end::timestamptz"]
VALUES = ["@i8", "@u64", "@f64", "@d9", "@d38", "@flag", "@word", "@dt", "@ts"]
UNITS = "millennium century decade year quarter month week day hour minute second millisecond"
PARTS = f"{UNITS} microsecond dow isodow doy isoyear yearweek era epoch julian timezone"
MODEST = ["@few", "@d4", "@d9", "@u8", "(@few / 7)"]


def quoted(*texts):
    return [f"'{text}'" for text in texts]


# What stands for each kind of parameter. An @ is a side of the table, and a # the position.
OPERANDS = {
    "number": NUMBERS,
    "integer": INTEGERS,
    "bigint": ["@i8", "@i32", "@i64", "@u32"],
    "integer_or_text": [*INTEGERS, "@word"],
    "value": VALUES,
    "condition": ["@flag", "@few > 2"],
    "digits": ["0", "1", "-1", "3", "-2"],
    "count": ["@few"],
    "length": ["@few", "@i8"],
    "position": ["@few", "2"],
    "base": ["2", "36", "@few"],
    "code_point": ["@i32", "@u16", "@few"],
    "text": ["@word", "@s", "@piece"],
    "piece": ["@piece", "@word", "'a'"],
    "separator": ["','", "''", "null"],
    "characters": ["@piece", "'ab '", "@word"],
    "replacement": ["@piece", r"'<\0>'", r"'\1\\'", "''"],
    "pattern": quoted("%a%", "_", "!%4%", "M%"),
    "escape": ["'!'"],
    "regex": ["@piece", *quoted("(a)(.)", "^.*$", "A|[ïç]", "a*", r"(\w+) ?", "")],
    "options": quoted("i", "s", "l", "c"),
    "group": ["0", "1", "2"],
    "fraction": ["0.5", "0", "1", "0.3", "0.7e0"],
    "time": TIMES,
    "origin": ["timestamp '2000-01-05 03:00'", "interval 2 hours"],
    "part": quoted(*PARTS.split()),
    "unit": quoted(*UNITS.split(), "microsecond"),
    "width": ["interval 1 day", "interval 90 minutes", "interval 3 months"],
    "interval": ["interval 1 month", "interval '-36 hours'"],
    "zone": quoted("UTC", "Etc/GMT+5"),
    "year": ["2024", "@i16", "1900"],
    "month": ["@few", "2"],
    "day": ["@few", "29"],
    "hour": ["23", "@few", "24"],
    "minute": ["0", "@few"],
    "seconds": ["0", "@few", "@d4", "59.9999999"],
    "key": ["id", "-id::double", "id::text", "nullif(id, 99)"],
    "y": MODEST,
    "x": MODEST,
    "tiles": ["1", "7", "1000"],
    "offset": ["1", "3", "@few"],
    "fallback": ["null"],
    "list": ["[@few, 3, null, @few]", "range(@few % 5)", "if(@flag, [@i8], null)"],
    "lists": ["[[@few], null, [], [1, null]]", "if(@flag, [[@word], [@s]], null)"],
    "item": ["@few", "3", "@few % 2"],
    "size": ["abs(@few)", "2"],
    "step": ["2", "-1"],
    "positions": ["[2, 1, 1, 9]", "[]::int[]"],
    "booleans": ["[true, false, true, true]", "[false]"],
    "direction": quoted("DESC", "asc"),
    "nulls": quoted("NULLS FIRST", "nulls last"),
    "lambda": ["lambda v: v + @few", "lambda v, i: [v::text, i::text]"],
    "test": ["lambda v: v > @few", "lambda v, i: i % 2 = 0"],
    "reducer": ["lambda so_far, v: so_far - v"],
    "aggregate": quoted("min", "sum", "string_agg", "count"),
    "numbers": ["[@few, 3, null, 7, @few]", "[@d4, 1.5]"],
    "vector": ["[@few, 2, 0.5]::double[3]", "[1, @d4, 0]::double[3]"],
    "field": ["f# := @few", "g# := [@word]"],
    "struct": ["{'n#': @few, 's#': @word}", "if(@flag, {'n#': [@d4]}, null)"],
    "name": quoted("n0"),
    "keys": ["[@few, 99]", "['a', 'b' || @word]"],
    "entries": ["[{'k': 1, 'v': @word}, {'k': @few, 'v': null}]"],
    "map": ["map {3: @few, 1: null}", "if(@flag, map {@few: 3}, null)"],
    "json": ["""json_object('a', [@few, 2], 'b', {'c': @word})""", "to_json([@s, null])"],
    "path": quoted("$.a[0]", "$[1]", "b", "/0", "$.b.c", "$", "a"),
    "structure": quoted('{"a": ["TINYINT"], "z": "DATE"}', '["DOUBLE"]'),
    "blob": ["encode(@word)", r"'\x00\xFFa'::blob"],
    "enum": ["if(@flag, 'b', 'a')::enum('c', 'b', 'a')"],
    "encoded": ["hex(@word || 'ab')", "'0aF1'"],
}
REDUCERS = ("list_reduce", "array_reduce", "reduce")
# Where a function takes other things than the kind's usual ones.
SPECIAL = {
    ("strftime", "format"): quoted("%Y-%m-%d %H:%M:%S.%f", "%a %-d %b %y", "%j %U %I%p"),
    ("strptime", "format"): quoted("%Y-%m-%d", "%d", "%Y-%m-%d %H:%M:%S"),
    ("try_strptime", "format"): quoted("%Y-%m-%d", "%d"),
    ("printf", "format"): quoted("no field, 100%%"),
    ("format", "format"): quoted("{}", "{0:>12}|{0:<9}|{0:*^7}{{}}"),
    ("concat_ws", "separator"): ["@piece", "', '"],
    ("split_part", "separator"): ["@piece", "','"],
    ("regexp_replace", "options"): quoted("g", "gi", "s"),
    **{(name, "list"): ["[@few, 3, @few]", "[@d4, null]"] for name in REDUCERS},
    **{(f"list_bool_{op}", "list"): ["[@flag, null, b_few > 2]"] for op in ("and", "or")},
    **{(f"list_bit_{op}", "numbers"): ["[@few, null, b_i8]"] for op in ("and", "or", "xor")},
    ("try", "value"): ["@s::integer", "@i8 + b_i8", "ln(@f64)", "(@s || b_piece)::double"],
}

SIGNATURES = rows_of(sluice.connect("cpu"), "from sluice_functions()")


def _parameter_lists(parameters):
    """The kinds of the arguments, for each number of them that the function takes."""
    kinds = parameters.replace(" IN", ",").split(", ") if parameters else []
    plain = [kind.rstrip("?.") for kind in kinds]
    least = sum(not kind.endswith("?") for kind in kinds)
    lists = [plain[:count] for count in range(least, len(kinds) + 1)]
    return [*lists, plain + plain[-1:] * 2] if parameters.endswith("...") else lists


def calls_of(name, parameters, **operands):
    """Each operand comes at least once. Parameters of one kind have the same type."""
    separator = " in " if " IN " in parameters else ", "
    for kinds in _parameter_lists(parameters):
        choices = [SPECIAL.get((name, kind)) or (OPERANDS | operands)[kind] for kind in kinds]
        sides = list(itertools.islice(itertools.cycle(["a_", "b_"]), len(kinds)))
        if kinds[:1] in (["unit"], ["part"]):
            rows = [[unit] + [time] * (len(kinds) - 1) for unit in choices[0] for time in TIMES[:3]]
        else:
            rounds = range(max(map(len, choices), default=1))
            rows = [[own[index % len(own)] for own in choices] for index in rounds]
        for row in rows:
            arguments = (
                text.replace("@", side).replace("#", str(place))
                for place, (text, side) in enumerate(zip(row, sides, strict=True))
            )
            yield f"{name}({separator.join(arguments)})"
