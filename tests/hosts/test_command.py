import gzip
import io
import json
import signal
import subprocess
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

CSV = 'n,s,day\n1,"a,""b""",2024-02-29\n2,"",\n,,1970-01-01\n'
ROWS = [
    {"n": 1, "s": 'a,"b"', "day": date(2024, 2, 29)},
    {"n": 2, "s": "", "day": None},
    {"n": None, "s": None, "day": date(1970, 1, 1)},
]
ALL = "select * from 't.csv'"


@pytest.fixture(autouse=True)
def _sample(tmp_path):
    (tmp_path / "t.csv").write_text(CSV)


def json_lines(finished):
    return [json.loads(line) for line in finished.stdout.splitlines()]


def test_a_table_is_the_default(command):
    finished = command("query", ALL)
    assert (finished.returncode, finished.stderr) == (0, "")
    lines = finished.stdout.splitlines()
    assert [line.split() for line in lines[:2]] == [
        ["n", "s", "day"],
        ["BIGINT", "VARCHAR", "DATE"],
    ]
    assert lines[-1] == "(3 rows)"


def test_csv_comes_back_as_it_went_in(command):
    assert command("query", "--format", "csv", ALL).stdout == CSV


def test_a_spreadsheet_gets_no_formula(command, tmp_path):
    sql = """select s as "=s", -1 as n from (values ('=1+1'), (' @a'), ('-2'), ('a=b')) t(s)"""
    expected = """"'=s",n\n"'=1+1",-1\n"' @a",-1\n"'-2",-1\na=b,-1\n"""
    assert command("query", "--format=spreadsheet", sql).stdout == expected
    command("query", f"copy ({sql}) to 'out.csv' (format spreadsheet)")
    assert (tmp_path / "out.csv").read_text() == expected


def test_json_is_a_line_for_each_statement_with_rows(command):
    statements = (
        f"create table t as {ALL}; select * from t; select 'nan'::double as x; explain {ALL}"
    )
    rows, odd, plan = json_lines(command("--format=json", "query", statements))
    assert rows == json.loads(json.dumps(ROWS, default=str))
    assert odd == [{"x": "NaN"}]
    assert {"backend", "strategy", "estimated_density", "reasons"} <= plan.keys()


@pytest.mark.parametrize(
    ("name", "read"),
    [("parquet", pq.read_table), ("arrow", lambda source: pa.ipc.open_file(source).read_all())],
)
def test_binary_formats_in_a_pipe_and_in_a_file(command, tmp_path, name, read):
    piped = command("query", "--format", name, ALL, text=False).stdout
    assert read(io.BytesIO(piped)).to_pylist() == ROWS
    assert command("query", "--output", f"out.{name}", ALL).stdout == ""
    assert (tmp_path / f"out.{name}").read_bytes() == piped
    assert command("query", "--format=csv", f"select * from 'out.{name}'").stdout == CSV


@pytest.mark.parametrize("second", ["select nonsense", "select 2"])
def test_a_failure_leaves_the_old_output(command, tmp_path, second):
    (tmp_path / "out.parquet").write_text("old")
    assert command("query", "--output", "out.parquet", f"select 1; {second}").returncode == 1
    assert (tmp_path / "out.parquet").read_text() == "old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.parquet", "t.csv"]


def test_output_may_replace_its_input(command, tmp_path):
    command("query", "--output", "t.csv", "select n from 't.csv' where n = 2")
    assert (tmp_path / "t.csv").read_text() == "n\n2\n"


def test_csv_from_standard_input(command):
    finished = command("query", "--format=csv", "select * from read_csv('/dev/stdin')", stdin=CSV)
    assert finished.stdout == CSV


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["query", "select nonsense"], 1, "nonsense"),
        (["query", "select * from 'absent.csv'"], 1, "absent.csv"),
        (["query", "--output", "absent/out.csv", ALL], 1, "absent/out.csv"),
        (["profile", "absent.csv"], 1, "absent.csv"),
        (["shell", "t.csv", "./t.csv"], 1, 'the table "t"'),
        (["shell", "t.csv", "other/T.csv"], 1, 'the table "T"'),
        ([], 2, "command"),
        (["query"], 2, "SQL"),
        (["quarry", ALL], 2, "quarry"),
        (["query", "--format", "xml", ALL], 2, "xml"),
        (["query", "--backend", "tpu", ALL], 2, "tpu"),
        (["query", "--threads", "0", ALL], 2, "--threads"),
        (["query", "--memory-limit", "lots", ALL], 2, "--memory-limit"),
        (["query", "--output", "out.xyz", ALL], 2, "--format"),
    ],
)
def test_failures(command, arguments, code, message):
    finished = command(*arguments)
    assert (finished.returncode, finished.stdout) == (code, "")
    assert message in finished.stderr


def test_the_timer_goes_to_standard_error(command):
    options = ["--timer", "--backend=cpu", "--threads=1", "--memory-limit=1GiB", "--format=json"]
    finished = command("query", *options, "select max(n) as m from 't.csv'")
    assert json_lines(finished) == [[{"m": 2}]]
    assert " ms on cpu" in finished.stderr


def test_neighbouring_queries_share_a_scan(command):
    sql = "select max(n) as m from 't.csv'; select min(n) as m from 't.csv'"
    finished = command("query", "--timer", "--backend=cpu", "--format=json", sql)
    assert json_lines(finished) == [[{"m": 2}], [{"m": 1}]]
    assert finished.stderr.count("one scan for 2 queries") == 2


def test_profile_devices_and_version(command):
    [columns] = json_lines(command("profile", "--format=json", "t.csv"))
    assert [next(iter(column.values())) for column in columns] == ["n", "s", "day"]
    devices = command("devices").stdout
    assert "cpu" in devices
    assert "cuda" in devices
    assert command("--version").stdout.startswith("sluice 0.")


def test_a_closed_pipe_is_quiet(program, tmp_path):
    (tmp_path / "t.csv").write_text("n\n" + "1234567\n" * 200_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([program, "query", "--format=csv", ALL], cwd=tmp_path, **pipes) as child:
        assert child.stdout.readline() == b"n\n"
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == -signal.SIGPIPE


def test_the_shell_splits_statements_outside_quotes_and_comments(command):
    script = """
        select 'a;
        b''' as "x;"; ; select count(*) as c -- it's not the end;
        from /* nor; /* this; */ ' */ t;
        create table u as select 5 as n;
        select n from u -- and no semicolon
    """
    finished = command("shell", "--format=json", "t.csv", stdin=script)
    assert (finished.returncode, finished.stderr) == (0, "")
    assert json_lines(finished) == [[{"x;": "a;\n        b'"}], [{"c": 3}], [{"n": 5}]]


@pytest.mark.parametrize("folder", ["trips", "trips/", "trips/."])
def test_the_shell_names_a_folders_table_after_it(command, tmp_path, folder):
    (tmp_path / "trips").mkdir()
    (tmp_path / "trips/0.csv").write_text(CSV)
    finished = command("shell", "--format=json", folder, stdin="select count(*) as n from trips;")
    assert json_lines(finished) == [[{"n": 3}]]


def test_the_shell_names_a_packed_file_as_its_contents(command, tmp_path):
    (tmp_path / "trips.csv.gz").write_bytes(gzip.compress(CSV.encode()))
    script = "select count(*) as n from trips;"
    assert json_lines(command("shell", "--format=json", "trips.csv.gz", stdin=script)) == [
        [{"n": 3}]
    ]


def test_a_piped_script_switches_the_timer(command):
    script = "select 1;\n.timer on\nselect\n.5 as n;\n.timer off\nselect 3;\n"
    finished = command("shell", "--format=json", stdin=script)
    assert (finished.returncode, json_lines(finished)[1]) == (0, [{"n": 0.5}])
    assert finished.stderr.count(" ms") == 1


def test_the_shell_goes_on_after_an_error(command):
    script = "select nonsense;\nselect 1 as n;\n.quit\nselect 2;\n"
    finished = command("shell", "--format=json", stdin=script)
    assert (finished.returncode, json_lines(finished)) == (1, [[{"n": 1}]])
    assert "nonsense" in finished.stderr
