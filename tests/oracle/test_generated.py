"""Generated queries over generated tables, against the oracle."""

import functools
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
from oracle import reference
from oracle.compare import assert_same_columns, assert_same_rows
from oracle.queries import make_query, make_statistics_query, make_subquery_query, make_union_query
from oracle.tables import make_pieces
from oracle.time_queries import make_time_query
from oracle.window_queries import make_arg_extreme_query, make_window_query

QUERIES_PER_TABLE = 8


class OverFiles:
    """Reads `t` from the files themselves, so that each is a segment with its own encodings."""

    def __init__(self, db, pattern):
        self.db, self.table = db, f"with t as (from '{pattern}')"

    def sql(self, text):
        describe, query = re.fullmatch("(describe )?(.*)", text, re.DOTALL).groups("")
        rest = f", {query.removeprefix('with ')}" if query.startswith("with ") else f" {query}"
        return self.db.sql(describe + self.table + rest)


@pytest.fixture(scope="session")
def engines(tmp_path_factory):
    """Gives Sluice and the oracle, each holding the table of a seed as `t`."""
    duck = reference.connect()

    @functools.cache
    def connect(backend, threads):
        return sluice.connect(backend, threads)

    @functools.lru_cache(maxsize=1)
    def load(backend, table_seed):
        pieces = make_pieces(table_seed)
        reference.load(duck, "t", pa.concat_tables(pieces))
        db = connect(backend, (4, 1, 3, 2, 7)[table_seed % 5])
        if len(pieces) == 1:
            db.register("t", pieces[0])
            return db, duck
        folder = tmp_path_factory.mktemp(f"table{table_seed}_")
        for index, piece in enumerate(pieces):
            pq.write_table(piece, folder / f"{index}.parquet", row_group_size=20_000)
        if table_seed % 4 > 1:
            return OverFiles(db, folder / "*.parquet"), duck
        if table_seed % 4 == 0:
            db.register("t", folder / "*.parquet")
            return db, duck
        db.register("t", pieces[0])
        db.sql(f"insert into t from '{folder}/1.parquet'")
        for piece in pieces[2:]:
            db.append("t", piece)
        return db, duck

    return load


def check(db, duck, query):
    """Returns Sluice's result, or None if it failed just as the oracle did."""
    print(query.sql)
    assert_same_columns(db, duck, query.sql)
    try:
        expected = duck.execute(query.oracle_sql).to_arrow_table()
    except reference.DATA_ERRORS as error:
        print(f"The oracle fails: {error}")
        with pytest.raises(sluice.DataError):
            db.sql(query.sql)
        return None
    result = db.sql(query.sql)
    assert_same_rows(
        result.to_arrow(), expected, ordered=query.ordered, signed_zeros=query.signed_zeros
    )
    return result


def test_agrees_with_the_oracle(query_seed, backend, engines, attempt):
    print(f"Alone: pytest {__file__} --backend {backend} --seed {query_seed} --queries 1")
    db, duck = engines(backend, query_seed // QUERIES_PER_TABLE)
    attempt(
        "make_query", query_seed, backend, lambda: check(db, duck, make_query(query_seed, duck))
    )


def check_form(make, seed, backend, engines, attempt):
    db, duck = engines(backend, seed // (QUERIES_PER_TABLE // 2))
    attempt(make.__name__, seed, backend, lambda: check(db, duck, make(seed, duck)))


@pytest.mark.parametrize("make", [make_statistics_query, make_subquery_query, make_union_query])
def test_other_forms_agree_with_the_oracle(operator_seed, make, backend, engines, attempt):
    check_form(make, operator_seed, backend, engines, attempt)


@pytest.mark.filterwarnings("ignore:.* leaves a window function to the CPU")
@pytest.mark.parametrize("make", [make_time_query, make_window_query, make_arg_extreme_query])
def test_time_series_agree_with_the_oracle(series_seed, make, backend, engines, attempt):
    check_form(make, series_seed, backend, engines, attempt)
