"""Searches against DuckDB, on each back end and by each method."""

import random

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from text.support import Documents, draw_documents, draw_predicate

NOVELS = [
    "s like '%umbrella%'",
    "s like '%the%'",
    "s not like '%e%'",
    "s like '%cathédrale%'",
    "s like '%letter%read%'",
    "s like '%w_nd_w%'",
    "s like '%zz%'",
    "s ilike '%LONDON%'",
    "s ilike '%ÉGLISE%'",
    "contains(lower(s), lower('ЛЮДИ'))",
    "contains(upper(s), 'ŒIL')",
    "ends_with(s, '?”')",
    "starts_with(s, '— ')",
    "regexp_matches(s, '(horse|carriage)s? [a-z]+ed')",
    "regexp_matches(s, 'криниц[яі]', 'i')",
    "levenshtein(s, 'I do not know what you mean.') < 9",
]


@pytest.fixture(scope="module")
def generated(backend):
    return Documents(sluice.connect(backend, 3), draw_documents(random.Random(0), 1500))


@pytest.fixture(scope="module")
def novels(backend, outside_data):
    paragraphs = pq.read_table(outside_data / "text/paragraphs.parquet")["text"].to_pylist()
    return Documents(sluice.connect(backend, 3), paragraphs)


def check_generated(table, seeds):
    for seed in seeds:
        table.check(draw_predicate(random.Random(seed), table.documents))


def seeds_for(backend, option, share):
    count = option.queries if backend == "cpu" else option.device_queries
    return range(option.seed, option.seed + count // share)


def test_generated_predicates(generated, backend, method, pytestconfig):
    check_generated(generated, seeds_for(backend, pytestconfig.option, 3))


def test_real_text(novels, method):
    for predicate in NOVELS:
        novels.check(predicate)
    check_generated(novels, range(4))


@pytest.mark.parametrize(
    "sql",
    [
        "select id from t where s like '%ab%' and id % 3 = 0 order by id",
        "select id from t where s ilike '%k%' or contains(s, 'ж') order by id desc limit 7",
        "select s like '%a%' a, s not ilike '%σ%' b, count(*) from t group by all order by all",
        "select count(*) filter (contains(s, 'é')), sum(contains(s, 'b')::int * id) from t",
        "select case when s like '%a%' then 'a' else s end, count(*) from t group by 1 order by 1",
        "select upper(if(s like '%ab%', s, '')) v, count(*) from t group by v order by v",
        "select count(distinct s), min(s) from t where (s like '%b_a%') is not true",
        "select s, count(*) from t group by s having s like '%aab%' order by s",
        "select id, s like '%a%' from t order by s ilike '%b%', id limit 20",
        "select count(*) from (select s, id from t where id > 9 limit 900) where suffix(s, 'a')",
    ],
)
def test_a_search_stands_wherever_a_predicate_does(generated, sql):
    generated.check_query(sql)


def test_a_match_is_found_across_every_edge(backend, method):
    """Vectors, a GPU's units and its chunks end at multiples of 16 bytes."""
    terms = ["xy", "Привіт", "kelvinK", "0123456789abcdefghijklmnopqrstuvwxyz"]
    documents = [
        "-" * before + term[:cut] + "." * after
        for term in terms
        for cut in (None, -1)
        for before in range(420)
        for after in (0, 150)
    ]
    table = Documents(sluice.connect(backend), documents)
    for term in terms:
        table.check(f"contains(s, '{term}')")
        table.check(f"s ilike '%{term.upper()}%'")
        table.check(f"s like '%-_{term[1:]}%.'")


def test_one_huge_document_among_short_ones(backend, method):
    huge = "ab " * 1_700_000 + "Needle" + " é" * 1_700_000 + "end"
    documents = [f"needle {n}" for n in range(600)] + [huge, "b" * 65_535 + "x", "", "ab Needle"]
    table = Documents(sluice.connect(backend), documents)
    for predicate in (
        "contains(s, 'Needle')",
        "s ilike '%B NEEDLE É%'",
        "s like '%ab%Needle%end'",
        "s not like '%bx'",
        "s like '%'",
        "contains(s, 'absent')",
        "regexp_matches(s, 'N[e]+dle é')",
        "levenshtein(s, 'needle 1') <= 1",
    ):
        table.check(predicate)


def test_patterns_that_make_others_backtrack_end(backend, method):
    """DuckDB's LIKE would take years over these. Benchmarks show that the time is linear."""
    db = sluice.connect(backend)
    db.register("t", pa.table({"s": ["a" * 60_000, "a" * 3_000_000, "a" * 50_000 + "b"]}))
    for predicate in (
        "s like '%a%a%a%a%a%a%b'",
        "s ilike '%A%A_%A%A%A%A%B%'",
        "regexp_matches(s, '(a+)+b')",
        f"regexp_matches(s, 'a{{900}}b') and contains(lower(s), '{'a' * 2000}b')",
        "(s || '') like '%a%a%a%a%a%a%b'",
    ):
        assert (
            db.sql(f"select max(strlen(s)) from t where {predicate}").to_arrow()[0][0].as_py()
            == 50_001
        )


def test_each_file_is_searched_by_its_own_dictionary(backend, tmp_path):
    for number, texts in enumerate([["one", "two", None], [None, None], ["three", "tone"]]):
        pq.write_table(
            pa.table({"s": pa.array(texts, pa.string())}), tmp_path / f"{number}.parquet"
        )
    sql = f"select s from '{tmp_path}/*.parquet' where s not like '%wo' and s ilike '%O%'"
    assert sluice.connect(backend).sql(sql).to_arrow()["s"].to_pylist() == ["one", "tone"]


def test_text_over_the_memory_limit_streams(device, method):
    documents = [f"{n} {'lorem ipsum ' * (n % 23)}{n * 7919 % 1000:x}" for n in range(20_000)]
    table = Documents(sluice.connect(device, memory_limit=1_000_000), documents)
    for predicate in ("s like '%ipsum 3e7'", "s ilike '%77 LOREM%'", "contains(s, 'm 1f')"):
        table.check(predicate)
