"""Generated relational queries, against the oracle and against Sluice with each rule off."""

import functools
import re

import pyarrow as pa
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_rows
from oracle.relational_queries import make_relational_query
from oracle.relational_tables import make_pieces
from oracle.test_generated import check


def connect_oracle():
    """With each rule off rather than the optimiser, which would also make windows quadratic."""
    duck = reference.connect()
    names = duck.execute("select string_agg(name, ',') from duckdb_optimizers()").fetchone()[0]
    duck.execute(f"pragma enable_optimizer; set disabled_optimizers = '{names}'")
    return duck


@pytest.fixture(scope="session")
def engines():
    """Gives Sluice and the oracle, each holding every table."""
    tables, duck = make_pieces(), connect_oracle()
    for name, pieces in tables.items():
        reference.load(duck, name, pa.concat_tables(pieces))

    @functools.cache
    def connect(backend):
        db = sluice.connect(backend, 3)
        for name, (first, *rest) in tables.items():
            db.register(name, first)
            for piece in rest:
                db.append(name, piece)
        return db, duck

    return connect


@pytest.fixture(scope="session")
def rules():
    with pytest.raises(sluice.Error) as refusal:
        sluice.connect("cpu").sql("set disabled_optimizers = 'no_such_rule'")
    return re.search("the rules are: (.+)", str(refusal.value))[1].split(", ")


def check_seed(seed, backend, engines, attempt):
    db, duck = engines(backend)
    query = make_relational_query(seed, duck)
    attempt("make_relational_query", seed, backend, lambda: check(db, duck, query))


def test_agrees_with_the_oracle(query_seed, engines, attempt):
    print(f"Alone: pytest {__file__} --seed {query_seed} --queries 1")
    check_seed(query_seed, "cpu", engines, attempt)


@pytest.mark.filterwarnings("ignore:.* leaves .* to the CPU")
def test_a_device_agrees_with_the_oracle(series_seed, device, engines, attempt):
    """It gets fewer queries, as each has many kernels to compile."""
    check_seed(series_seed, device, engines, attempt)


def test_no_rule_changes_an_answer(query_seed, engines, rules):
    db, duck = engines("cpu")
    sql = make_relational_query(query_seed, duck).sql
    print(sql)
    expected = db.sql(sql).to_arrow()
    try:
        for rule in rules:
            print(f"Without {rule}")
            db.sql(f"set disabled_optimizers = '{rule}'")
            assert_same_rows(db.sql(sql).to_arrow(), expected, ordered=False, signed_zeros=False)
    finally:
        db.sql("set disabled_optimizers = ''")
