"""Small text files that invite a misreading, for every host. A slash between spaces ends a line."""

import re
from datetime import date, datetime
from decimal import Decimal

import pytest

import sluice
from oracle.compare import rows_of

MANY = 150  # More rows than any sample holds.

# A file, and its rows.
READ = [
    # Headers, titles and totals.
    ("Site,2022,2023 / A,3, / B,4,", [("A", 3, None), ("B", 4, None)]),
    ("Month,Day,1978,1979 / 1,1,,5 / 1,2,,6", [(1, 1, None, 5), (1, 2, None, 6)]),
    ("land,2023,2024 / Peru,1.5,2", [("Peru", 1.5, 2)]),
    ("land,2024-01-31 / Peru,1", [("Peru", 1)]),
    ("Peru,1950,1951 / Fiji,1960,1961", [("Peru", 1950, 1951), ("Fiji", 1960, 1961)]),
    ("id,1,2,3 / 7,5,5,5", [(7, 5, 5, 5)]),
    (",0,1 / 0,0.5,0.25", [(0, 0.5, 0.25)]),
    ("0,1,2 / 3,4,5", [(0, 1, 2), (3, 4, 5)]),
    ("# id,code / A,X1 / B,100 / C,200", [("A", "X1"), ("B", "100"), ("C", "200")]),
    ("By land,, / land,2023,2024 / Peru,1950,2 / Fiji,3,4", [("Peru", 1950, 2), ("Fiji", 3, 4)]),
    (
        "town,a,b / Alba,**,** / B,1,2 / C,3,4 / D,5,6",
        [("Alba", "**", "**"), ("B", "1", "2"), ("C", "3", "4"), ("D", "5", "6")],
    ),
    ("film,year / Alien,1979 / Total Recall,1990", [("Alien", 1979), ("Total Recall", 1990)]),
    ("kind,n / Total,1 / Part,2 / Total,3", [("Total", 1), ("Part", 2), ("Total", 3)]),
    ("s,n" + " / M,1" * MANY + " / Total,1" * 2, [("M", 1)] * MANY + [("Total", 1)] * 2),
    ("name,firm,n / x,Shell,1 / y,Total,5", [("x", "Shell", 1), ("y", "Total", 5)]),
    ('n,t / 1,a / 2,"one / two / three"', [(1, "a"), (2, "one\ntwo\nthree")]),
    ('1,"' + "x,y\n" * 20_000 + '" / 2,a', [(1, "x,y\n" * 20_000), (2, "a")]),
    ('\ufeff"n" / "9" / "10"', [(9,), (10,)]),
    ("a,b / 1,x, / 2,y,", [(1, "x"), (2, "y")]),
    ("a, b, c / 1, x y,  / 2,  z, 3", [(1, "x y", None), (2, " z", 3)]),
    # Rows of bare delimiters.
    ("a,b / 1,x / , / ,", [(1, "x"), (None, None), (None, None)]),
    ("a,b,c / 1,x,2 / ,, / 2,,3 / ,, / ,,", [(1, "x", 2), (2, None, 3)]),
    (
        "a,b,c" + " / 1,," * MANY + " / ,, / ,2,",
        [(1, None, None)] * MANY + [(None, None, None), (None, 2, None)],
    ),
    # Missing values.
    ("region,sales / NA,1 / EMEA,2 / APAC,NA", [("NA", 1), ("EMEA", 2), ("APAC", None)]),
    ("word,n / NULL,2 / None,-", [("NULL", 2), ("None", None)]),
    ('"","s","x" / "1",NA,1 / "2","",2 / "3","NA",3', [(1, None, 1), (2, "", 2), (3, "NA", 3)]),
    ('"a b","c d" / NA,1 / "x y",2', [("NA", 1), ("x y", 2)]),
    # Numbers.
    ("a,b / 1.234,2.5", [(1.234, 2.5)]),
    ("a;b / 1.234;2.5", [(1.234, 2.5)]),
    ("a;b / 2.500;x / 1,5;y", [(2500, "x"), (1.5, "y")]),
    ('n / "1,050" / "12,345"', [(1050,), (12345,)]),
    ('n / "101,102" / "1,234.5"', [(101102,), (1234.5,)]),
    ("n / 9007199254740993 / 0.5", [("9007199254740993",), ("0.5",)]),
    ("n / 9999999999999999.99 / 0.25", [(Decimal("9999999999999999.99"),), (Decimal("0.25"),)]),
    # Dates and times.
    ("a,b / 01/13/2024,01.02.2024", [(date(2024, 1, 13), date(2024, 2, 1))]),
    ("a,b / 01/13/2024,01/02/2024", [(date(2024, 1, 13), date(2024, 1, 2))]),
    ("d / 01.03.2024", [(date(2024, 3, 1),)]),
    ("t / 6/21/2001  11:00:00 PM", [(datetime(2001, 6, 21, 23),)]),
]

# A file, then each set of options that its error must advise, with the first column under them.
REFUSED = [
    (
        "2000,1999 / 1500,2500 / 1800,3100",
        {"header = false": [2000, 1500, 1800], "header = true": [1500, 1800]},
    ),
    ("Site,2022 / A,3 / B,4", {"header = true": ["A", "B"]}),
    (
        "name,, / bob,x,y / al,1,2 / cy,3,4",
        {"header = true": ["bob", "al", "cy"], "skip = 1": ["al", "cy"]},
    ),
    ("Al, / Bo,30 / Cy,40", {"header = false": ["Al", "Bo", "Cy"]}),
    ("1,unknown / 2,5 / 3,6", {"header = false": [1, 2, 3]}),
    ("Oslo,x / Rome,y / Oslo,x", {"header = false": ["Oslo", "Rome", "Oslo"]}),
    (
        "Staff / name,city / Ann,Oslo",
        {"skip = 1": ["Ann"], r"delim = '\t'": ["name,city", "Ann,Oslo"]},
    ),
    ("v,w,x / ,kg,m / 1,2,3 / 4,5,6 / 7,8,9", {"skip = 1": [1, 4, 7]}),
    ("v,w / 0,1,2 / 1,3,4", {"skip = 1, header = false": [0, 1]}),
    ("v,w / a,1 / b,2 / Total sales,3 / Source: us,", {"skip_footer = 2": ["a", "b"]}),
    ("v,w / a,1 / Total,7", {"skip_footer = 1": ["a"], "skip_footer = 0": ["a", "Total"]}),
    ("v,w / a,1 / b,2 /  / Source: us", {"skip_footer = 1": ["a", "b"]}),
    ("v,w / 1,2 / 3,4 / v,w", {"header = true": ["1", "3", "v"]}),
    ("v,2023,2024 / A,1,2 / v,2023,2024 / B,3,4", {"header = true": ["A", "v", "B"]}),
    (
        "v,w,x / 1,2,3 / 4,5 / 6,7,8",
        {"null_padding = true": [1, 4, 6], "ignore_errors = true": [1, 6]},
    ),
    ("v,w / 1,2 / 3,4,5 / 6,7", {"ignore_errors = true": [1, 6]}),
    ("v,w / 1,2 / # note / 6,7", {"comment = '#'": [1, 6]}),
    ('v,w / 1,"a\\"b" / 2,c', {"escape = '\\'": [1, 2], "quote = ''": [1, 2]}),
    (b"v\ncaf\xe9 \x80\n", {"encoding = 'windows-1252'": ["café €"]}),
    ("v\né\n".encode("utf-16-le"), {"encoding = 'utf-16'": ["é"]}),
    ("v\né\n".encode("utf-16-be"), {"encoding = 'utf-16be'": ["é"]}),
]

# A file whose first column is doubtful, and the same.
DOUBTFUL = [
    ('v / "101,102" / "204,205,206"', {"thousands = ','": [101102, 204205206]}),
    ('v / "1,234" / 7', {"thousands = ','": [1234, 7], "decimal_separator = ','": [1.234, 7]}),
    ('v / "3,10" / 7', {"decimal_separator = ','": [3.1, 7]}),
    ("v;w / 59,013;1,5", {"decimal_separator = ','": [59.013]}),
    ("v;w / 59.913;1,5", {"decimal_separator = '.'": [59.913], "decimal_separator = ','": [59913]}),
    ('v / 1.5 / "0,5"', {}),
    (
        "v / 01/02/2024",
        {"date_order = 'dmy'": [date(2024, 2, 1)], "date_order = 'mdy'": [date(2024, 1, 2)]},
    ),
    ("v,w / 01-02-2024,01/13/2024", {"date_order = 'dmy'": [date(2024, 2, 1)]}),
    (
        "v,w / 10/22/12,1 / 10/23/99,2",
        {"date_order = 'mdy'": [date(2012, 10, 22), date(1999, 10, 23)]},
    ),
    (
        "v / 28-May-15",
        {"date_order = 'dmy'": [date(2015, 5, 28)], "date_order = 'ymd'": [date(2028, 5, 15)]},
    ),
    ("v / 1.2.2020 / 1.13.2021", {"date_order = 'mdy'": [date(2020, 1, 2), date(2021, 1, 13)]}),
    ("v / 13/01/2024 / 01/13/2024", {}),
]

# Each column is taken for dates.
WRITTEN = [
    ["Jan 1 2000", "May 31 2000"],
    ["1/13/2024 9:05 pm", "12/1/2024 10:00 am"],
    ["13.01.2024", "01.12.2024"],
    ["28-MAY-2015", "01-JUN-2015"],
    ["March 5, 2024", "May 15, 2024"],
    ["2024/01/31 04:05:06.700"],
]

COMPUTING = [
    "select * from {t} order by v",
    "select * from {t} where v > 'a'",
    "select * from {t} where v in ('a')",
    "select case 'a' when v then 1 end from {t}",
    "select max(v) from {t}",
    "select sum(v) from {t}",
    "select year(v) from {t}",
    "select v + 1 from {t}",
    "select row_number() over (order by v) from {t}",
    "select * from (select coalesce(v, '') c from {t}) order by c",
    "select v from {t} union all select 'a' order by v",
    "select * from {t} a join {t} b using (v)",
    "select 1 from {t} where 'a' in (select v from {t})",
]


class Files:
    """Writes files where a connection can read them. `place_of` gives a path's name in SQL."""

    def __init__(self, db, folder, place_of=str):
        self.db, self.folder, self.place_of = db, folder, place_of

    def put(self, text, name="t.csv"):
        contents = text if isinstance(text, bytes) else (text.replace(" / ", "\n") + "\n").encode()
        (self.folder / name).write_bytes(contents)
        return f"'{self.place_of(self.folder / name)}'"

    def rows(self, source, columns="*"):
        return rows_of(self.db, f"select {columns} from {source}")

    def follow_advice(self, path, error, settled):
        for options, values in settled.items():
            assert options in str(error)
            assert [row[0] for row in self.rows(f"read_csv({path}, {options})")] == values


def name_of(case):
    return re.sub(r"\W+", "_", str(case))[:30] if isinstance(case, str | bytes) else ""


@pytest.mark.filterwarnings("ignore:.*left out")
class TextFileCases:
    """A host's tests derive from this, and give it a fixture `files`."""

    @pytest.mark.parametrize(("text", "rows"), READ, ids=name_of)
    def test_it_is_read(self, files, text, rows):
        assert files.rows(files.put(text)) == rows

    @pytest.mark.parametrize(("text", "settled"), REFUSED, ids=name_of)
    def test_the_advice_of_an_error_works(self, files, text, settled):
        path = files.put(text)
        with pytest.raises(sluice.FileError, match=r"line \d: ") as caught:
            files.rows(path)
        files.follow_advice(path, caught.value, settled)

    @pytest.mark.parametrize(("text", "settled"), DOUBTFUL, ids=name_of)
    def test_a_doubtful_column_is_text_until_it_is_settled(self, files, text, settled):
        path = files.put(text)
        texts = [row[0] for row in files.rows(f"read_csv({path}, all_varchar = true)")]
        assert [row[0] for row in files.rows(path)] == texts
        assert files.rows(path, "count(v), count(distinct v), min(v::varchar)") == [
            (len(texts), len(texts), min(texts))
        ]
        with pytest.raises(sluice.FileError, match='column "v" is doubtful') as caught:
            files.rows(path, "min(v)")
        files.follow_advice(path, caught.value, settled | {"types = {'v': 'VARCHAR'}": texts})

    @pytest.mark.parametrize("sql", COMPUTING)
    def test_doubt_reaches_every_comparison_and_no_other_query(self, files, sql):
        path = files.put("v,w / 10/22/12,1 / NA,2")
        files.db.sql(f"create or replace table kept as select * from (from {path})")
        for source in (path, "kept"):
            with pytest.raises(sluice.FileError, match="doubtful"):
                files.db.sql(sql.format(t=source))
            assert files.rows(source, "sum(w), count(v), max(strptime(v, '%m/%d/%y'))") == [
                (3, 1, datetime(2012, 10, 22))
            ]

    @pytest.mark.parametrize("texts", WRITTEN, ids=lambda texts: texts[0])
    def test_dates_can_be_had_as_they_were_written(self, files, texts):
        path = files.put("d / " + " / ".join(f'"{text}"' for text in texts))
        files.db.sql(f"create or replace table kept as from {path}")
        for source in (path, "kept"):
            found = files.rows(source, "d::varchar, d || '', upper(d), year(d) > 1999")
            assert found == [(text, text, text.upper(), True) for text in texts]

    def test_dates_can_be_parsed_again(self, files):
        path = files.put("d,iso,mixed / Jan 1 2000,2000-01-02T03:04:05,Jan 1 2000 / ,,1 Feb 2000")
        parsed = "strptime(d, '%b %d %Y'), d like 'Jan%', strptime(iso, '%Y-%d-%mT%X'), iso::text"
        assert files.rows(path, parsed)[0] == (
            datetime(2000, 1, 1),
            True,
            datetime(2000, 2, 1, 3, 4, 5),
            "2000-01-02 03:04:05",
        )
        with pytest.raises(sluice.BindError, match="all_varchar = true"):
            files.rows(path, "mixed::varchar")

    def test_times_with_nanoseconds(self, files):
        path = files.put("t,z / 2024-01-02 03:04:05.123456789,2024-01-02T03:04:05.123456789Z")
        assert files.rows(path, "hour(t), t::varchar, hour(z)") == [
            (3, "2024-01-02 03:04:05.123456789", 3)
        ]

    def test_a_format_is_never_overruled(self, files):
        path = files.put("d / 01/02/2024 / 13/02/2024")
        with pytest.raises(sluice.FileError, match="not in the order that the options give"):
            files.rows(f"read_csv({path}, dateformat = '%m/%d/%Y')", "min(d)")

    def test_versions_in_json_are_no_dates(self, files):
        path = files.put('{"v": "1.2.2020"} / {"v": "1.13.2021"}', "t.json")
        assert files.rows(path) == [("1.2.2020",), ("1.13.2021",)]

    def test_a_column_has_one_reading_in_all_files(self, files):
        a, b = (
            files.put("v;w / 2.500;1 / 1,5;1", "a.csv"),
            files.put("v;w / 2.500;1 / 1.25;1", "b.csv"),
        )
        with pytest.raises(sluice.FileError, match="differ in their decimal mark"):
            files.rows(f"read_csv([{a}, {b}])", "sum(v)")
        a, b = files.put("w;v / 1;1,5", "a.csv"), files.put("w,v / 1,1.234", "b.csv")
        with pytest.raises(sluice.FileError, match="may differ in their decimal mark"):
            files.rows(f"read_csv([{a}, {b}])", "sum(v)")
        a, b = files.put("d / 01/02/2024", "a.csv"), files.put("d / 01/13/2024", "b.csv")
        assert files.rows(f"read_csv([{a}, {b}])") == [(date(2024, 1, 2),), (date(2024, 1, 13),)]

    def test_a_column_that_some_files_lack(self, files):
        a, b = files.put("x / 1", "a.csv"), files.put("y,x / 5,2", "b.csv")
        assert files.rows(f"read_csv([{a}, {b}])", "sum(x)") == [(3,)]
        for columns in ("y", "*"):
            with pytest.raises(sluice.FileError, match="union_by_name = true"):
                files.rows(f"read_csv([{a}, {b}])", columns)
        both = f"read_csv([{a}, {b}], union_by_name = true, filename = true)"
        assert files.rows(both, "x, y, filename like '%b.csv'") == [(1, None, False), (2, 5, True)]
        a, b = files.put('{"x": 1}', "a.json"), files.put('{"y": 5}', "b.json")
        assert files.rows(f"read_json([{a}, {b}])") == [(1, None), (None, 5)]

    def test_declared_columns(self, files):
        path = files.put("a,b,c / 007,1.50,13/01/2024 / 12,NA,01/02/2024")
        days = date(2024, 1, 13), date(2024, 2, 1)
        rows = [(7, Decimal("1.5"), days[0]), (12, None, days[1])]
        for options in (
            "types = {'A': 'int', b: 'decimal(3, 2)'}",
            "types = ['int', 'decimal(3, 2)']",
            "columns = {'x': 'int', 'y': 'decimal(3, 2)', 'z': 'date'}, auto_detect = false",
        ):
            assert files.rows(f"read_csv({path}, {options})") == rows
        assert files.rows(f"read_csv({path}, names = ['x', 'y'])", "x, y, c")[0] == (
            "007",
            1.5,
            days[0],
        )
        for options, message in {
            "types = {'b': 'int'}": "'1.50' is no INTEGER",
            "types = {'e': 'int'}": '"e", which is no column',
            "types = {'a': 'itn'}": "unknown type",
            "columns = {'x': 'int'}": "it has 3 columns, but the options give 1",
        }.items():
            with pytest.raises(sluice.Error, match=message):
                files.rows(f"read_csv({path}, {options})")
        path = files.put('{"a": "7", "b": [1]}', "t.json")
        declared = "columns = {'b': 'text', 'a': 'int', 'c': 'date'}"
        assert files.rows(f"read_json({path}, {declared})") == [("[1]", 7, None)]

    def test_a_type_settles_no_decimal_mark(self, files):
        path = files.put("a;b / 1.000;0,5")
        with pytest.raises(sluice.FileError, match="decimal_separator"):
            files.rows(f"read_csv({path}, types = ['int'])")
        source = f"read_csv({path}, types = ['int'], decimal_separator = ',')"
        assert files.rows(source) == [(1000, 0.5)]
        assert rows_of(files.db, f"summarize {path}")[0][2:4] == (None, None)

    def test_padding_does_not_take_a_short_row_for_a_title(self, files):
        path = files.put("apple / pear,red / plum,3 / fig,4")
        with pytest.raises(sluice.FileError, match="skip = 1 to leave it out"):
            files.rows(f"read_csv({path}, null_padding = true)")

    def test_rows_with_errors_are_left_out(self, files):
        path = files.put(b'a,b\n1,x\n2\nz,y\n1.234,y\n3,caf\xe9\n4,"open\n300,w\n5,v\n')
        source = f"read_csv({path}, ignore_errors = true, header = true, types = ['tinyint'])"
        assert files.rows(source) == [(1, "x"), (5, "v")]
        path = files.put('{"a": 1} / {"a": / {"a": "x"} / {"a": 2}', "t.json")
        assert files.rows(f"read_json({path}, ignore_errors = true, types = {{a: 'int'}})") == [
            (1,),
            (2,),
        ]
