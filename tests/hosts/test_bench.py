"""The benchmarks still run, and notice a wrong answer. No time is judged."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import duckdb
import pytest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT))

from bench import join_skew  # noqa: E402
from bench.measure import WrongAnswerError  # noqa: E402
from bench.options import DUCKDB_CLI  # noqa: E402
from bench.oracle import Oracle  # noqa: E402
from bench.workload import Order, Question  # noqa: E402

FLIGHTS = ROOT / "data/flights-3m.parquet"
TINY = ["--rows", "5000", "--runs", "1", "--budget", "0", "--bandwidth-bytes", "1e6"]


def run(module, *arguments):
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_every_engine_agrees_and_a_saved_run_is_reported(tmp_path):
    saved, chart = tmp_path / "run.jsonl", tmp_path / "chart.svg"
    engines = ["--engines", "duckdb", "polars", "cpu"]
    printed = run("bench", "groupby", "weblog", *TINY, *engines, "--save", saved)
    outcomes = [json.loads(line) for line in saved.read_text().splitlines()]
    assert len(outcomes) == 6 * 10 + 20
    assert all(outcome["checked"] and "polars" in outcome["ms"] for outcome in outcomes)

    reported = run("bench.report", saved, "--chart", chart)
    rows = {line for line in printed.splitlines() if line.startswith(("| q", "| w"))}
    assert {row for row in rows if " rows |" not in row} <= set(reported.splitlines())
    dots = ElementTree.parse(chart).findall("{*}circle")
    assert len(dots) == 1 + sum("cpu" in outcome["ms"] for outcome in outcomes)


def test_the_star_schema_queries_agree():
    printed = run("bench", "star", *TINY, "--rows", "600000", "--engines", "cpu")
    assert printed.count("| q") == 13


def test_each_way_into_and_out_of_python_agrees():
    printed = run("bench", "frames", *TINY)
    assert (printed.count("| pandas"), printed.count("| fetchall")) == (8, 1)


def test_the_joins_agree():
    printed = run("bench", "joins", *TINY, "--time-limit", "60", "--engines", "duckdb", "cpu")
    assert printed.count("| 20 of 20 |") == 2
    assert printed.count("| dense, ") == printed.count("| sparse, ") == 3
    assert "| Rows on each side of a range join |" in printed
    assert "not checked" not in printed
    assert "\n- " not in printed  # Refusals are listed so.


@pytest.mark.parametrize("rows", [1000, 12_345])
def test_skewed_joins_make_equally_many_pairs(tmp_path, rows):
    db = duckdb.connect()
    for name, path in join_skew.write_tables(rows, 1, tmp_path).items():
        db.read_parquet(str(path)).create(name)
    for keys in ("dense", "sparse"):
        for case in join_skew.CASES:
            assert db.sql(join_skew.query(keys, case).sql).fetchone()[0] == rows
        for side in ("probe", "build"):
            key = f"{keys}_hot_{side}"
            share = f"select avg(({key} = (select mode({key}) from {side}))::int) from {side}"
            assert db.sql(share).fetchone()[0] == pytest.approx(0.9, abs=0.03)


def test_appended_rows_count():
    if not FLIGHTS.exists():
        pytest.skip(f"{FLIGHTS} is absent; `make test` fetches it")
    assert run("bench", "append", *TINY, "--engines", "cpu").count("CPU |") == 2


def test_cold_processes_agree(program):
    if not DUCKDB_CLI.exists():
        pytest.skip(f"{DUCKDB_CLI} is absent; `make test` installs it")
    assert run("bench", "cold", *TINY, "--sluice", program).count("| 5,000 |") == 10


def oracle_of(order):
    db = duckdb.connect()
    db.execute("create table t as select i as k, i // 4 as n, i / 7 as x from range(12) r(i)")
    question = Question("q", "select k, n, x from t", lambda t: t, order)
    return db, Oracle(db, question, db.sql(question.sql))


@pytest.mark.parametrize(
    "wrong",
    [
        "select k, n, x from t where k > 0",
        "select k, n + (k = 5)::int, x from t",
        "select k, n, x * (1 + 1e-8 * (k = 5)::int) from t",
        "select k, n, (11 - k) / 7 from t",
        "select k, n, nullif(x, 0) from t",
        "select k, n from t",
    ],
)
def test_a_wrong_answer_is_noticed(wrong):
    db, oracle = oracle_of(None)
    oracle.require("right", db.sql("select k, n, x * (1 + 1e-12) from t order by k desc"))
    with pytest.raises(WrongAnswerError):
        oracle.require("wrong", db.sql(wrong).to_arrow_table())


@pytest.mark.parametrize("wrong", ["(8, 2), (7, 1)", "(8, 2), (7, 2)", "(8, 2), (8, 2)", "(8, 2)"])
def test_a_tie_at_a_limit_may_go_either_way_but_no_other(wrong):
    db, oracle = oracle_of(Order(("n",), descending=True, limit=2))
    for right in ("(8, 2), (9, 2)", "(11, 2), (10, 2)"):
        oracle.require("right", db.sql(f"select k, n, k / 7 from (values {right}) v(k, n)"))
    with pytest.raises(WrongAnswerError):
        oracle.require("wrong", db.sql(f"select k, n, k / 7 from (values {wrong}) v(k, n)"))
