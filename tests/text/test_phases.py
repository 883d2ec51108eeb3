"""Which method a search takes, where its phases run, and what EXPLAIN says of them."""

import random
import warnings

import pyarrow as pa
import pytest

import sluice
from oracle.compare import guard_of
from text.support import Documents

_rng = random.Random(1)
WORDS = ["".join(_rng.choices("etaoinshrdlu", k=_rng.randint(2, 7))) for _ in range(900)]
DOCUMENTS = [
    " ".join(["the", *_rng.choices(WORDS, k=_rng.randint(5, 90)), "Zebra" * (n % 200 == 0)])
    for n in range(6000)
]
RARE = "contains(lower(s), lower('ZEBRA'))"


@pytest.fixture(scope="module")
def table(backend):
    return Documents(sluice.connect(backend), DOCUMENTS * 2)


def test_analyze_shows_candidates_matches_and_places(backend):
    table = Documents(sluice.connect(backend), DOCUMENTS * 2)
    [search] = table.searches(RARE)
    assert search["predicate"] == "contains(lower(s), 'zebra')"
    assert (search["method"], search["documents"], search["matches"]) == ("trigram", 6000, 30)
    assert 30 <= search["candidates"] < 600
    assert search["phase1"]["backend"] == search["phase2"]["backend"] == backend
    plan = table.db.sql(f"explain analyze from t where {RARE}").to_arrow().to_pylist()[0]
    assert f"Phase 1 leaves {search['candidates']} candidates" in plan["reasons"]
    assert plan["estimated_density"] == pytest.approx(plan["actual_density"], rel=0.3)


def test_explain_alone_counts_the_candidates_and_verifies_nothing(table):
    [search] = table.searches(RARE, "explain")
    assert search["candidates"] == table.searches(RARE)[0]["candidates"]
    assert "matches" not in search
    plan = table.db.sql("explain from t where s not like '%e%'").to_arrow()
    assert plan["estimated_density"][0].as_py() == 1


@pytest.mark.parametrize("prefix", ["explain", "explain analyze"])
def test_the_capacity_guard_names_the_limit(device, prefix):
    table = Documents(sluice.connect(device, memory_limit=50_000), DOCUMENTS)
    with pytest.raises(sluice.BackendError, match=r"capacity guard: .* memory limit is 50000"):
        table.searches("s like '%_%'", prefix)


@pytest.mark.parametrize(
    ("predicate", "expected"),
    [("s like '%the%'", "direct"), ("s like '%Z%'", "frequency"), ("s like '%_%'", "direct")],
)
def test_the_method_follows_the_pattern(table, predicate, expected):
    assert table.searches(predicate)[0]["method"] == expected


def test_both_signatures_take_at_most_a_quarter(table, monkeypatch):
    for method in "trigram", "frequency":
        monkeypatch.setenv("SLUICE_SEARCH", method)
        [search] = table.searches(RARE)
    assert 0.2 < search["signature_bytes"] / search["text_bytes"] <= 0.25


def test_a_device_builds_the_same_frequencies(device, monkeypatch):
    monkeypatch.setenv("SLUICE_SEARCH", "frequency")
    on_device, on_cpu = (Documents(sluice.connect(name), DOCUMENTS) for name in (device, "cpu"))
    assert on_device.searches("s like '%Z%'")[0]["build"]["backend"] == device
    for predicate in ("s like '%Z%'", "s like '%uu%'", "s ilike '%ddll%'"):
        assert (
            on_device.searches(predicate)[0]["candidates"]
            == on_cpu.searches(predicate)[0]["candidates"]
        )


def test_signatures_wait_for_a_second_search():
    table = Documents(sluice.connect("cpu"), DOCUMENTS)
    table.check(RARE)
    assert table.searches("s like '%_%'")[0]["signature_bytes"] == 0
    table.check(RARE)
    assert table.searches("s like '%_%'")[0]["signature_bytes"] > 0


@pytest.mark.parametrize(
    "predicate", ["regexp_matches(s, 'Zeb+ra$')", "levenshtein(s, 'the Zebra crossing') < 2"]
)
def test_the_divergence_guard_keeps_only_phase_2_off_a_device(device, predicate):
    table = Documents(sluice.connect(device), DOCUMENTS)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        [search] = table.searches(predicate)
    [notice] = caught
    assert f"{device} leaves part of a search to the CPU: divergence guard" in str(notice.message)
    assert (search["phase1"]["backend"], search["phase2"]["backend"]) == (device, "cpu")
    assert search["phase2"]["guards"]["divergence"] == "veto"
    assert search["candidates"] < search["documents"] / 2


def test_a_forced_device_says_what_else_it_leaves(device):
    table = Documents(sluice.connect(device), ["a" * 70_000, "ab" * 30])
    with pytest.warns(RuntimeWarning, match="values over 65536 bytes"):
        table.check("contains(s, 'aa')")
    with pytest.warns(RuntimeWarning, match="too many states"):
        table.check(f"s like '%a{'_' * 24}b%'")
    with pytest.raises(sluice.BackendError) as caught:
        table.db.sql("select count(*) from t where contains(s, id::varchar)")
    assert guard_of(caught.value) == "divergence"


def test_the_threshold_policy_vetoes_phase_2_by_the_popcount(monkeypatch):
    monkeypatch.setenv("SLUICE_SEARCH", "frequency")
    table = Documents(sluice.connect(policy="threshold"), DOCUMENTS)
    for predicate, verdict in ("s like '%Z%'", "pass"), ("s like '%t%'", "veto"):
        assert table.searches(predicate)[0]["phase2"]["guards"]["contention"] == verdict


def test_a_prefix_is_a_range_of_the_dictionary():
    db = sluice.connect("cpu")
    db.register("t", pa.table({"s": [f"{n:06}" for n in range(100_000)]}))
    plan = db.sql("explain analyze select count(*) from t where s like '0999%'").to_arrow()
    assert "searches" not in plan.column_names
    assert plan["rows_read"][0].as_py() < 20_000
