"""TPC-H and folders of queries agree with DuckDB, and a wrong answer or order is noticed."""

import json
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT))

from bench.measure import WrongAnswerError  # noqa: E402
from bench.relational.oracle import oracle_of  # noqa: E402
from bench.relational.query import Query  # noqa: E402

ONCE = ["--runs", "1", "--budget", "0"]


def run(module, *arguments):
    command = [sys.executable, "-m", module, *arguments]
    return subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_every_engine_agrees_on_tpch(tmp_path):
    saved, engines = tmp_path / "run.jsonl", ["duckdb", "polars", "cpu"]
    printed = run("bench", "tpch", "--scale", "0.02", *ONCE, "--engines", *engines, "--save", saved)
    outcomes = [json.loads(line) for line in saved.read_text().splitlines()]
    assert [(o["checked"], list(o["ms"])) for o in outcomes] == [(True, engines)] * 22
    assert run("bench.report", saved) in printed


def test_a_folder_goes_on_past_a_refusal_and_a_time_limit(tmp_path):
    duckdb.sql("from range(100000) r(i)").write_parquet(str(tmp_path / "t.parquet"))
    queries = {
        "a": "select missing from t",
        "b": "select count(*) from t x, t y where (x.i * y.i) % 7 = 3",
        "c": "select i % 3, count(*) from t group by 1;",
    }
    for name, sql in queries.items():
        (tmp_path / f"{name}.sql").write_text(sql)
    folders = ["--queries", tmp_path, "--tables", tmp_path]
    printed = run("bench", "folder", *folders, *ONCE, "--time-limit", "1", "--engines", "duckdb")
    for row in ("| a | refused |", "| b | too slow |", "| DuckDB | 1 of 3 |"):
        assert row in printed


@pytest.mark.parametrize(
    ("tail", "right", "wrong"),
    [
        ("order by n desc limit 2", [11, 9], [[8, 7], [8, 8], [8]]),
        ("order by 2 limit 3 offset 3", [0, 7, 5], [[7, 0, 5], [0, 1, 5], [0, 7, 8]]),
        ("where k < 6 order by t.k // 2", [1, 0, 3, 2, 5, 4], [[0, 2, 1, 3, 4, 5]]),
        ("order by all limit 2", [0, 1], [[1, 0]]),
        ("where k < 5 limit 2", [4, 2], [[4, 5]]),
        ("where k < 2", [1, 0], [[1, 1], [0, 1, 1]]),
    ],
)
def test_only_ties_may_come_in_another_order(tail, right, wrong):
    db = duckdb.connect()
    db.execute("create table t as select i as k, i // 4 as n, i / 7 as x from range(12) r(i)")
    query = Query("q", f"select k, n, x from t {tail}")
    oracle = oracle_of(db, query, db.sql(query.sql).to_arrow_table())
    rows = db.sql("select k, n, x * (1 + 1e-12) from t").to_arrow_table()
    oracle.require("right", rows.take(right))
    for keys in wrong:
        with pytest.raises(WrongAnswerError):
            oracle.require("wrong", rows.take(keys))


@pytest.mark.parametrize("source", [[], ["--files"]])
def test_every_engine_agrees_on_generated_shapes(tmp_path, source):
    saved, engines = tmp_path / "run.jsonl", ["duckdb", "polars", "cpu"]
    sizes = ["--rows", "5e4", "--count", "36", "--seed", str(len(source))]
    printed = run("bench", "shapes", *sizes, *source, *ONCE, "--engines", *engines, "--save", saved)
    outcomes = [json.loads(line) for line in saved.read_text().splitlines()]
    assert [(o["checked"], o["refusals"], "cpu" in o["ms"]) for o in outcomes] == [
        (True, {}, True)
    ] * 36
    assert "| **all** | 36 |" in printed
