"""EXPORT DATABASE and IMPORT DATABASE, between Sluice and DuckDB."""

import fcntl
import os
import subprocess
import sys

import duckdb
import pytest

import sluice

VALUES = {
    "BOOLEAN": ["true", "false"],
    "TINYINT": ["-128", "127"],
    "SMALLINT": ["-32768", "32767"],
    "INTEGER": ["-2147483648", "2147483647"],
    "BIGINT": [str(-(2**63)), str(2**63 - 1)],
    "HUGEINT": [str(1 - 2**127), str(2**127 - 1)],
    "UTINYINT": ["0", "255"],
    "USMALLINT": ["0", "65535"],
    "UINTEGER": ["0", str(2**32 - 1)],
    "UBIGINT": ["0", str(2**64 - 1)],
    "FLOAT": ["nan", "0.1"],
    "DOUBLE": ["-inf", "5e-324"],
    "DECIMAL(4,1)": ["-999.9", "0.1"],
    "DECIMAL(38,10)": ["9" * 28 + "." + "9" * 10, "-0.0000000001"],
    "DATE": ["infinity", "0001-01-01"],
    "TIME": ["00:00:00", "23:59:59.999999"],
    "TIMESTAMP": ["-infinity", "2024-02-29 01:02:03.456789"],
    "TIMESTAMP_NS": ["1969-12-31 23:59:59.999999999", "2024-02-29 01:02:03.456789123"],
    "TIMESTAMP WITH TIME ZONE": ["infinity", "2024-02-29 01:02:03+02"],
    "INTERVAL": ["3 days 00:00:01.5", "00:00:00"],
    "VARCHAR": ["", "é;\n"],
    "BLOB": ["", r"\x00\xFF"],
    "UUID": ["00000000-0000-0000-0000-000000000000", "ffffffff-0000-4000-8000-00000000000a"],
    "JSON": ['{"a": [1, null]}', '"text"'],
}
SHAPES = {
    "plain": "{}",
    "list": "[{}, null]",
    "struct": 'struct_pack("a b" := {}, n := 1)',
    "map": "map(['k'], [[{}]])",
}


def duck():
    connection = duckdb.connect()
    connection.execute("set timezone = 'UTC'")
    return connection


ENGINES = {"sluice": lambda: sluice.connect("cpu", threads=2), "duckdb": duck}
both_ways = pytest.mark.parametrize(
    ("writer", "reader"), [("sluice", "duckdb"), ("duckdb", "sluice"), ("sluice", "sluice")]
)


def moved(script, writer, reader, folder):
    source, target = ENGINES[writer](), ENGINES[reader]()
    source.execute(f"{script}; export database '{folder}' (format parquet)")
    target.execute(f"import database '{folder}'")
    return target


def contents(connection, name):
    columns = [row[:2] for row in connection.execute(f"describe {name}").fetchall()]
    return columns, connection.execute(f"select columns(*)::varchar from {name}").fetchall()


def require_same(script, names, writer, reader, folder):
    target, direct = moved(script, writer, reader, folder), ENGINES[reader]()
    direct.execute(script)
    for name in names:
        assert contents(target, name) == contents(direct, name)


@both_ways
@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_every_type_survives(tmp_path, writer, reader, shape):
    rows = [
        ", ".join(
            shape.format(f"'{values[row]}'::{kind}" if row < 2 else f"null::{kind}") + f' "{kind}"'
            for kind, values in VALUES.items()
        )
        for row in range(3)
    ]
    script = "create table t as select " + " union all select ".join(rows)
    require_same(f"{script}; create table e as from t limit 0", "te", writer, reader, tmp_path)


@both_ways
def test_intervals_keep_their_months(tmp_path, writer, reader):
    # DuckDB's own files hold neither a negative interval nor a microsecond.
    exact = "-1 month -2 days -00:00:00.000003" if writer == "sluice" else "1 day"
    script = f"""create table t as select i, [i] l, {{'x': i}} s, interval 1 hour h
        from (values (interval '14 months 3 days 0.004 seconds'), (interval '{exact}')) v(i)"""
    require_same(script, "t", writer, reader, tmp_path)


@both_ways
def test_named_types_survive(tmp_path, writer, reader):
    script = """create type size as enum ('small', 'very big');
        create type unused as enum ('z', 'a');
        create table t(s size, l size[], e enum('y', 'x'));
        insert into t values ('very big', ['small'], 'x'), (null, null, 'y');
        create view v as select 'a'::unused > 'z'::unused later"""
    require_same(script, "tv", writer, reader, tmp_path)


@both_ways
def test_schemas_views_and_odd_names(tmp_path, writer, reader):
    script = """
        create schema "S x"; create schema empty;
        create table t as select 1 "select", 'main' "a""b";
        create table "S x".t as select 2 "select";
        create table "../é;'" as select 3 n;
        create table "../è;'" as select 4 n;
        create view z(p) as select "select" + 1, ';' q from t -- why
        ; create view "S x".m as from main.z;
        create view a as from "S x".m join "S x".t on p = "select"
    """
    folder = tmp_path / "select=5" / "[x]"
    folder.parent.mkdir()
    names = ["t", '"S x".t', '"../é;\'"', '"../è;\'"', "z", '"S x".m', "a"]
    if "duckdb" in (writer, reader):
        folder = tmp_path / "plain"
    require_same(script + "; create table empty.e(x int)", names, writer, reader, folder)


@both_ways
def test_a_view_in_a_schema_reads_the_table_that_it_did(tmp_path, writer, reader):
    script = """create schema s; create table m as select 1 m; create table s.t as select 2 t;
        create view s.v as select t, (select max(m) from m) from t"""
    assert moved(script, writer, reader, tmp_path).execute("from s.v").fetchall() == [(2, 1)]


@both_ways
def test_a_table_of_many_batches(tmp_path, writer, reader):
    script = "create table t as select i, 'n' || i % 999 s from range(300000) r(i)"
    require_same(script, "t", writer, reader, tmp_path)


def test_an_import_says_what_it_left_out(tmp_path):
    script = """create sequence q; create macro m(x) as x;
        create table p(id int primary key, s text not null default 'a,b', check (id > 0));
        create table c(id int references p(id), twice bigint as (id * 2), u int unique);
        create index i on c(id); insert into p(id) values (4); insert into c values (4, 5)"""
    with pytest.warns(RuntimeWarning) as notices:
        db = moved(script, "duckdb", "sluice", tmp_path)
    (notice,) = (str(each.message) for each in notices)
    for part in (
        "p.id PRIMARY KEY",
        "p.s DEFAULT('a,b') NOT NULL",
        "p CHECK((id > 0))",
        "c FOREIGN KEY (id) REFERENCES p(id)",
        "c.twice GENERATED",
        "c.u UNIQUE",
        "INDEX i",
        "SEQUENCE q",
        "MACRO m",
    ):
        assert part in notice
    assert db.sql("from c join p using (id)").fetchall() == [(4, 8, 5, "a,b")]


@pytest.fixture
def exported(db, tmp_path):
    db.sql("create schema s; create table a as select 1 x; create table s.b as select 'two' y")
    db.sql(f"create view v as from a; export database '{tmp_path}'")
    return tmp_path


def imported(folder, query="from v, s.b"):
    db = sluice.connect("cpu")
    db.sql(f"import database '{folder}'")
    return db.sql(query).fetchall()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("schema.sql", "y VARCHAR", "y INTEGER", 'table "s.b": .*two'),
        ("schema.sql", "y VARCHAR", "y VARCHAR, z DATE", "has 2 columns"),
        ("schema.sql", "y VARCHAR", "y BIT", "schema.sql, line 3.*BIT"),
        ("schema.sql", "from a", "from gone", 'view "v": .*gone'),
        ("schema.sql", "VIEW v", "VIEW mine", '"mine" already exists'),
        ("schema.sql", "CREATE SCHEMA", "DROP TABLE mine; CREATE SCHEMA", "schema.sql, line 1"),
        ("load.sql", "s_b_", "gone_", "no file matches"),
        ("load.sql", "FORMAT 'parquet'", "FORMAT 'csv'", r"export with \(FORMAT parquet\)"),
    ],
)
def test_a_failed_import_changes_nothing(exported, file, old, new, message):
    (exported / file).write_text((exported / file).read_text().replace(old, new))
    db = sluice.connect("cpu")
    db.sql("create table mine(x int)")
    with pytest.raises(sluice.Error, match=message):
        db.sql(f"import database '{exported}'")
    assert db.sql("select table_name from information_schema.tables").fetchall() == [("mine",)]
    db.sql("create schema s")


def test_a_later_export_removes_only_its_own_files(db, exported):
    others = {"notes.txt", "a.parquet", "a_00000000_0.parquet"}
    for name in others:
        (exported / name).write_text("mine")
    db.sql(f"drop view v; drop table a; export database '{exported}/' (compression zstd)")
    (rows,) = set(os.listdir(exported)) - others - {"schema.sql", "load.sql", ".sluice-files"}
    assert rows.startswith("s_b_")
    assert all((exported / name).read_text() == "mine" for name in others)
    assert imported(exported, "from s.b") == [("two",)]


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_export_that_runs_out_of_room_leaves_the_earlier_one(db, exported, is_killed):
    before = set(os.listdir(exported))
    program = f"""
import resource, signal, sluice
db = sluice.connect("cpu")
db.sql("create table a as select 9 x; create table b as select random() from range(100000)")
signal.signal(signal.SIGXFSZ, signal.{"SIG_DFL" if is_killed else "SIG_IGN"})
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (50000, 50000))
db.sql("export database '{exported}'")
"""
    ran = subprocess.run(
        [sys.executable, "-B", "-c", program], capture_output=True, text=True, check=False
    )
    assert ran.returncode < 0 if is_killed else "File too large" in ran.stderr
    assert set(os.listdir(exported)) - before == ({".sluice-next"} if is_killed else set())
    assert imported(exported) == [(1, "two")]
    db.sql(f"export database '{exported}'")
    assert len(os.listdir(exported)) == len(before)


@pytest.mark.parametrize("waiting", [["load.sql"], ["load.sql", "schema.sql"]])
def test_a_kill_between_the_last_renames_leaves_the_new_export(db, exported, waiting):
    (exported / ".sluice-next").mkdir()
    for name in waiting:
        (exported / name).rename(exported / ".sluice-next" / name)
    assert imported(exported) == [(1, "two")]
    db.sql(f"update a set x = 3; export database '{exported}'")
    assert imported(exported) == [(3, "two")]


def test_two_exports_cannot_share_a_folder(db, exported):
    lock = os.open(exported, os.O_RDONLY)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with pytest.raises(sluice.Error, match="another export"):
        db.sql(f"export database '{exported}'")
    os.close(lock)


def test_refusals(db, tmp_path):
    (tmp_path / "schema.sql").write_text("mine")
    for sql, message in [
        (f"export database '{tmp_path}'", "is no export's"),
        (f"export database '{tmp_path}/x' (format csv)", "FORMAT 'csv' of EXPORT DATABASE"),
        ("export database 's3://b/x'", "EXPORT DATABASE to a URL"),
        (f"import database '{tmp_path}/x'", "load.sql"),
        (
            "create table t(x int); create view v as from t; drop table t;"
            f"export database '{tmp_path}/x'",
            'view "v"',
        ),
    ]:
        with pytest.raises(sluice.Error, match=message):
            db.sql(sql)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"schema.sql": "mine"}
