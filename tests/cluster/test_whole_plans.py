"""Joins, subqueries, set operations and windows on a cluster, against one process."""

import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sluice
import sluice.dask
from cluster.test_same_bits import assert_same_bits
from cluster.test_trouble import DieOnce
from oracle import reference, test_relational_forms
from oracle.relational_queries import make_relational_query
from oracle.relational_tables import make_pieces
from oracle.test_relational import connect_oracle
from sluice.dask import _query

sys.path.append(str(Path(__file__).parents[2]))
from bench.tpch import generate, sql

SCALE = 0.01
TPCH = sql.texts(SCALE)
FORMS_SHARE = 12


@pytest.fixture(params=["broadcast", "shuffle"])
def joining(request, monkeypatch):
    if request.param == "shuffle":
        monkeypatch.setattr(_query, "MOST_BROADCAST_BYTES", 0)
    return request.param


def both_with(client, tables, folder):
    db, alone = sluice.dask.connect(client, "cpu"), sluice.connect("cpu", 2)
    for name, table in tables.items():
        path = folder / f"{name}.parquet"
        pq.write_table(table, path, row_group_size=max(len(table) // 3, 1))
        db.register(name, path, 3)
        alone.register(name, path)
    return db, alone


@pytest.fixture(scope="module")
def tpch(client, tmp_path_factory):
    tables = dict(generate.Warehouse(SCALE, 1).tables())
    return both_with(client, tables, tmp_path_factory.mktemp("tpch"))


@pytest.fixture(scope="module")
def relations(client, tmp_path_factory):
    tables = {name: pa.concat_tables(pieces) for name, pieces in make_pieces().items()}
    duck = connect_oracle()
    for name, table in tables.items():
        reference.load(duck, name, table)
    return *both_with(client, tables, tmp_path_factory.mktemp("relations")), duck


@pytest.fixture(scope="module")
def corners(client, tmp_path_factory):
    source = sluice.connect("cpu")
    source.sql(test_relational_forms.TABLES)
    tables = {name: source.sql(f"from {name}").to_arrow() for name in "abce"}
    return both_with(client, tables, tmp_path_factory.mktemp("corners"))


def test_tpch(tpch, joining, request):
    texts = list(TPCH.values())
    for text in texts if joining == "broadcast" or request.config.option.full else texts[::4]:
        assert_same_bits(*tpch, text)


def test_generated_queries(relations, joining, series_seed):
    db, alone, duck = relations
    text = make_relational_query(series_seed, duck).sql
    print(text)
    assert_same_bits(db, alone, text, ordered=False)


def test_corners(corners, joining, request):
    step = 1 if request.config.option.full else FORMS_SHARE
    for text in test_relational_forms.QUERIES[request.config.option.seed % step :: step]:
        print(text)
        assert_same_bits(*corners, text, test_relational_forms.is_ordered(text))


def test_promised_orders_hold(tpch, joining):
    for text in (
        "select o_orderkey from orders where o_custkey in "
        "(select c_custkey from customer where c_acctbal > 0)",
        "select n_name from nation union all select c_name from customer union all select 'last'",
        "select o_orderkey, lag(o_totalprice) over (partition by o_custkey) from orders",
        "select o_custkey, string_agg(o_comment, ''), first(o_clerk) "
        "from orders group by 1 order by 1",
        "with recursive r(k) as (select 0 union select n_nationkey + 1 "
        "from r join nation on n_nationkey = k) from r",
    ):
        assert_same_bits(*tpch, text)


def test_a_plan_of_several_tables_is_explained(tpch):
    [plan] = (
        tpch[0].sql("explain from orders join customer on o_custkey = c_custkey").to_arrow()["plan"]
    )
    assert "Inner join on o_custkey = c_custkey" in plan.as_py()


def test_a_worker_that_dies_in_a_join_costs_no_answer(client, tpch, joining, tmp_path):
    task = "scan" if joining == "broadcast" else "gather"
    client.wait_for_workers(3, timeout=300)
    client.register_plugin(DieOnce(task, tmp_path / "died"))
    try:
        assert_same_bits(*tpch, TPCH["q3 shipping priority"])
    finally:
        client.wait_for_workers(3, timeout=300)
        client.unregister_worker_plugin(DieOnce.name)
    assert (tmp_path / "died").exists()
