"""Five ordinary tables, and the forms in which people and their programs save them."""

import csv
import gzip
import io
import json
import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import pyarrow as pa

_NAMES = ["Zoë Brun", "O'Neil, Pat", 'the "boss"', "two\nlines", "Müller; Söhne", "€ 5 – cheap"]
_START = datetime(2024, 1, 1)
_VALUES = {
    "id": lambda row, _: row + 1,
    "count": lambda _, pick: pick.choice([0, -7, 42, 1200, 25_000, 3_400_500]),
    "price": lambda _, pick: pick.choice([0.25, -3.5, 7.125, 1234.5, 1_000_000.75]),
    "name": lambda _, pick: pick.choice(_NAMES),
    "city": lambda row, _: f"Town {row % 4}",
    "zip": lambda row, _: f"{row * 37:05}",
    "account": lambda row, _: str(10**22 + row),
    "paid": lambda _, pick: pick.random() < 0.5,
    "day": lambda row, _: _START.date() + timedelta(days=row * 5),
    "at": lambda row, _: _START + timedelta(days=row * 3, seconds=row * 4_021),
    "seen": lambda row, _: (_START + timedelta(hours=row * 31)).replace(tzinfo=UTC),
}
_COLUMNS = {
    "orders": ["id", "name", "price", "count", "day"],
    "sensors": ["at", "price", "count", "paid"],
    "customers": ["zip", "name", "account", "city", "count"],
    "events": ["id", "seen", "city", "paid", "price"],
    "ledger": ["day", "account", "price", "at", "name"],
}
TABLES = list(_COLUMNS)
# A word such as NA would be text there.
TEXTS = {"name", "city", "zip", "account"}


def records_of(table):
    """The first column is never NULL."""
    pick = random.Random(table)
    first = _COLUMNS[table][0]
    return [
        {
            name: None if name != first and row % 7 == place else _VALUES[name](row, pick)
            for place, name in enumerate(_COLUMNS[table])
        }
        for row in range(24)
    ]


def spell(value, *, null="", marks=("", "."), day="%Y-%m-%d", time=" %H:%M:%S"):
    if value is None:
        return null
    if isinstance(value, datetime):
        return value.strftime(day + time + ("%z" if value.tzinfo else ""))
    if isinstance(value, date):
        return value.strftime(day)
    if isinstance(value, str | bool):
        return str(value)
    return f"{value:,}".translate({ord(","): marks[0], ord("."): marks[1]})


def as_csv(records, *, above=(), below=(), name=str, spelling=None, **dialect):
    out = io.StringIO()
    writer = csv.writer(out, **({"lineterminator": "\n"} | dialect))
    writer.writerows([*above, map(name, records[0])])
    for record in records:
        writer.writerow(
            [
                None if value is None and key in TEXTS else spell(value, **(spelling or {})) or None
                for key, value in record.items()
            ]
        )
    writer.writerows(below)
    return out.getvalue()


def as_json(value, **layout):
    return json.dumps(value, default=lambda moment: moment.isoformat(), **layout)


def as_lines(records, end="\n"):
    return end.join(as_json(record, ensure_ascii=False) for record in records)


def zstd(data):
    return pa.Codec("zstd").compress(data, asbytes=True)


def in_two_members(compress, data):
    return compress(data[:100]) + compress(data[100:])


@dataclass
class Form:
    save: object  # From records to text or bytes.
    suffix: str = ".csv"
    # Without these it must be refused, and the error must name the first.
    options: dict | None = None

    def write(self, records, folder):
        saved = self.save(records)
        path = folder / f"saved{self.suffix}"
        path.write_bytes(saved if isinstance(saved, bytes) else saved.encode())
        return path


def csv_form(options=None, **how):
    return Form(lambda records: as_csv(records, **how), options=options)


def padded(records, *cells):
    return [*cells, *[""] * (len(records[0]) - len(cells))]


def with_empty_row(records):
    return as_csv([*records[:5], dict.fromkeys(records[0]), *records[5:]])


def with_totals(records):
    return as_csv(records, below=[padded(records, "Total", "", "17")])


def without_nulls(records):
    """A key that first appears late would come last among the columns."""
    kept = [{key: value for key, value in row.items() if value is not None} for row in records[1:]]
    return as_json([records[0], *kept])


FORMS = {
    "clean": csv_form(),
    "semicolons": csv_form(delimiter=";"),
    "tabs": csv_form(delimiter="\t"),
    "pipes": csv_form(delimiter="|"),
    "crlf": csv_form(lineterminator="\r\n"),
    "values quoted": csv_form(quoting=csv.QUOTE_NOTNULL),
    "all quoted": csv_form(quoting=csv.QUOTE_ALL),
    "padded names": csv_form(name=lambda name: f" {name}  "),
    "title": csv_form(above=[["Report for March"], []]),
    "title with a comma": csv_form(above=[["Sales, by town"]], delimiter=";"),
    "padded title": Form(lambda rows: as_csv(rows, above=[padded(rows, "Report"), padded(rows)])),
    "export details": csv_form({"skip": 2}, above=[["By", "Kim"], ["On", "Monday"]]),
    "separator line": Form(lambda rows: "sep=;\r\n" + as_csv(rows, delimiter=";")),
    "blank lines": Form(lambda rows: "\n" + as_csv(rows, below=[[], []])),
    "padding": Form(lambda rows: as_csv(rows, below=[padded(rows)] * 3)),
    "empty row": Form(with_empty_row),
    "totals": Form(with_totals, options={"skip_footer": 1}),
    "note below": csv_form({"skip_footer": 1}, below=[[], ["Source: the office"]]),
    "comment": csv_form({"comment": "#"}, below=[["# done"]]),
    "trailing delimiter": Form(lambda rows: as_csv([row | {"": None} for row in rows])),
    "decimal comma": csv_form(delimiter=";", spelling={"marks": ("", ",")}),
    "quoted decimal comma": csv_form(spelling={"marks": ("", ",")}),
    "thousands commas": csv_form(spelling={"marks": (",", ".")}),
    "thousands points": csv_form(delimiter=";", spelling={"marks": (".", ",")}),
    "thousands spaces": csv_form(delimiter=";", spelling={"marks": ("\u202f", ",")}),
    "thousands apostrophes": csv_form(spelling={"marks": ("'", ".")}),
    **{word: csv_form(spelling={"null": word}) for word in ("NA", "n/a", "#N/A", "NULL", r"\N")},
    "day first": csv_form(spelling={"day": "%d/%m/%Y"}),
    "month first": csv_form(spelling={"day": "%-m/%-d/%Y", "time": " %-I:%M:%S %p"}),
    "dotted dates": csv_form(spelling={"day": "%d.%m.%Y"}),
    "year with slashes": csv_form(spelling={"day": "%Y/%m/%d"}),
    "month names": csv_form(spelling={"day": "%d-%b-%Y"}),
    "whole month names": csv_form(spelling={"day": "%B %-d, %Y"}),
    **{
        encoding: Form(lambda rows, encoding=encoding: as_csv(rows).encode(encoding))
        for encoding in ("utf-8-sig", "utf-16", "utf-32")
    },
    "utf-16-le": Form(
        lambda rows: as_csv(rows).encode("utf-16-le"), options={"encoding": "utf-16"}
    ),
    "utf-16-be": Form(
        lambda rows: as_csv(rows).encode("utf-16-be"), options={"encoding": "utf-16be"}
    ),
    "gzip": Form(lambda rows: gzip.compress(as_csv(rows).encode("utf-16")), ".csv.gz"),
    "gzip padded": Form(lambda rows: gzip.compress(as_csv(rows).encode()) + bytes(512), ".csv.gz"),
    "gzip members": Form(
        lambda rows: in_two_members(gzip.compress, as_csv(rows).encode()), ".csv.gz"
    ),
    "zstd frames": Form(lambda rows: in_two_members(zstd, as_csv(rows).encode()), ".CSV.zst"),
    "array": Form(as_json, ".json"),
    "indented array": Form(lambda rows: as_json(rows, indent=2).encode("utf-8-sig"), ".json"),
    "array in utf-16": Form(lambda rows: as_json(rows).encode("utf-16"), ".txt"),
    "keys left out": Form(without_nulls, ".json"),
    "lines": Form(as_lines, ".jsonl"),
    "lines with gaps": Form(lambda rows: as_lines(rows, "\r\n\r\n") + "\r\n", ".json"),
    "lines in zstd": Form(lambda rows: zstd(as_lines(rows).encode()), ".ndjson.zst"),
}


def reader_call(path, options):
    given = "".join(f", {name} = '{value}'" for name, value in options.items())
    return f"read_csv('{path}'{given})"
