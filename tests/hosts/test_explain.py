"""What EXPLAIN tells a person, and how close its estimates come."""

import json
import random
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice

FLIGHTS = Path(__file__).parents[2] / "data/flights-3m.parquet"
ROWS = 200_000


@pytest.fixture
def explain(command, tmp_path):
    row = np.arange(ROWS)
    table = {"k": np.where(row % 2 == 0, 7, row % 40), "v": row % 1000, "x": np.sqrt(row)}
    pq.write_table(pa.table(table), tmp_path / "t.parquet")

    def run(sql, *options, form="json"):
        script = f"create table t as from 't.parquet'; explain {sql}"
        done = command("query", "--format", form, *options, script)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout) if form == "json" else done.stdout

    return run


def test_analyze_puts_actual_figures_beside_the_estimates(explain):
    plan = explain("analyze select k, sum(v) from t where x >= sqrt(100000) group by k")
    assert (plan["actual_density"], plan["actual_groups"]) == (0.5, 20)
    assert plan["actual_hottest_share"] == 0.525
    for figure in ("density", "groups", "hottest_share"):
        assert plan[f"estimated_{figure}"] == pytest.approx(plan[f"actual_{figure}"], rel=0.02)
    assert plan["contention_density"] == pytest.approx(0.5 / 20, rel=0.02)
    assert plan["guards"] == {
        "precision": "pass",
        "divergence": "pass",
        "contention": "strategy vetoed",
    }
    [chosen] = [each for each in plan["candidates"] if each["chosen"]]
    assert all(chosen[key] == plan[key] for key in ("backend", "tier", "strategy", "predicted_ms"))
    assert {each["tier"] for each in plan["candidates"]} >= {"calling-thread", "gpu"}
    assert plan["reasons"][0].startswith("It runs on ")


def test_each_guard_vetoes_on_its_own(explain):
    def guards(where):
        verdicts = explain(f"select count(*) from t where {where}")["guards"]
        return verdicts["precision"], verdicts["divergence"]

    wide = "(x * 1e9)::hugeint * 100000000000000000000 > v"
    assert guards(wide) == ("veto", "pass")
    assert guards("x::varchar = '2.0'") == ("pass", "veto")
    assert guards(f"{wide} and x::varchar = '2.0'") == ("veto", "veto")


def test_the_threshold_policy_shows_its_score(explain):
    def gpu_score(below):
        plan = explain(f"select count(*) from t where v < {below}", "--policy", "threshold")
        return plan["guards"]["contention"], plan["candidates"][-1]["score"]

    assert gpu_score(120) == ("veto", "-Infinity")
    verdict, score = gpu_score(80)
    assert verdict == "pass"
    assert 0 < score < 1


def test_a_person_sees_the_candidates_and_the_choice(explain):
    text = explain("select count(*) from (select * from t limit 9)", "--threads", "1", form="table")
    assert "\n* calling-thread " in text
    assert "\n- It runs on the calling thread, because " in text


def test_an_unknown_policy_is_refused(command):
    assert command("query", "--policy", "best", "select 1").returncode == 2
    with pytest.raises(ValueError, match="policy must be one of calibrated, threshold"):
        sluice.connect(policy="best")


@pytest.mark.skipif(not FLIGHTS.exists(), reason="`make demo` or `make test-full` fetches it")
@pytest.mark.parametrize("column", ["delay", "distance", "date", "origin", "destination"])
def test_a_range_of_flights_is_estimated_within_two_points(db, column):
    db.register("t", FLIGHTS)
    counts = duckdb.execute(
        f"select {column}, count(*) from read_parquet(?) group by 1 order by 1", [str(FLIGHTS)]
    ).fetchall()
    values, rows = zip(*counts, strict=True)
    below = np.r_[0, np.cumsum(rows)] / sum(rows)
    rng = random.Random(0)
    places = range(len(values))
    # Bounds come from where the rows are, and from the long tail.
    bounds = rng.choices(places, rows, k=300) + rng.choices(places, k=200)
    for _ in range(1000):
        low, high = sorted(rng.sample(bounds, 2))
        where, params, true = rng.choice(
            [
                ("between ? and ?", [values[low], values[high]], below[high + 1] - below[low]),
                ("> ?", [values[low]], 1 - below[low + 1]),
                ("< ?", [values[high]], below[high]),
            ]
        )
        plan = db.sql(f"explain select count(*) from t where {column} {where}", params).to_arrow()
        assert plan["estimated_density"][0].as_py() == pytest.approx(true, abs=0.02), params


def test_the_plan_is_a_tree_with_the_rows_of_each_operator(explain):
    sql = "select count(*) from t a join t b on a.v = b.v where a.x < 3 and b.x < 100"
    top, join, *scans = explain(f"analyze {sql}")["plan"].splitlines()
    assert top.startswith("Aggregate count(*)")
    assert join.startswith("└─ Inner join on ")
    assert "actually 90;" in join
    assert {line.startswith("   ") for line in scans} == {True}
    assert sum("Scan t" in line for line in scans) == 2


def test_plain_explain_runs_no_subquery(explain):
    sql = "select count(*) from t where v > (select v from t)"
    assert "about" in explain(sql)["plan"]
    with pytest.raises(AssertionError, match="more than one row"):
        explain(f"analyze {sql}")
