"""The 22 queries for Polars, which takes joins in the order written: selective ones come first."""

from datetime import date
from decimal import Decimal
from functools import partial

import polars as pl
from polars import col

from bench.relational.query import Frames, PolarsForm
from bench.tpch.sql import stock_fraction


def product(left: pl.Expr, right: pl.Expr, scale: int) -> pl.Expr:
    """Polars rounds a product to its operands' larger scale, so exactness needs a wider one."""
    return left * right.cast(pl.Decimal(38, scale))


def real(value: pl.Expr) -> pl.Expr:
    """A quotient of decimals is a DOUBLE in SQL."""
    return value.cast(pl.Float64)


def total(value: pl.Expr) -> pl.Expr:
    """The sum of no rows is NULL in SQL, and 0 in Polars."""
    return pl.when(pl.len() > 0).then(value.sum())


def during(column: str, first: date, end: date) -> pl.Expr:
    return col(column).is_between(first, end, closed="left")


REVENUE = product(col.l_extendedprice, 1 - col.l_discount, 4)
IS_LATE = col.l_commitdate < col.l_receiptdate


def nations_in(t: Frames, region: str) -> pl.LazyFrame:
    chosen = t["region"].filter(col.r_name == region)
    return t["nation"].join(chosen, left_on="n_regionkey", right_on="r_regionkey", how="semi")


def nations_named(t: Frames, *names: str) -> pl.LazyFrame:
    return t["nation"].filter(col.n_name.is_in(names))


def suppliers_in(t: Frames, nations: pl.LazyFrame) -> pl.LazyFrame:
    return t["supplier"].join(nations, left_on="s_nationkey", right_on="n_nationkey")


def customers_in(t: Frames, nations: pl.LazyFrame) -> pl.LazyFrame:
    return t["customer"].join(nations, left_on="c_nationkey", right_on="n_nationkey")


def lines_of_parts(t: Frames, test: pl.Expr) -> pl.LazyFrame:
    return t["lineitem"].join(t["part"].filter(test), left_on="l_partkey", right_on="p_partkey")


def lines_of_orders(t: Frames, orders: pl.LazyFrame) -> pl.LazyFrame:
    return t["lineitem"].join(orders, left_on="l_orderkey", right_on="o_orderkey")


def orders_of(t: Frames, customers: pl.LazyFrame) -> pl.LazyFrame:
    return t["orders"].join(customers, left_on="o_custkey", right_on="c_custkey")


def q1(t: Frames) -> pl.LazyFrame:
    return (
        t["lineitem"]
        .filter(col.l_shipdate <= date(1998, 9, 2))
        .group_by("l_returnflag", "l_linestatus")
        .agg(
            sum_qty=col.l_quantity.sum(),
            sum_base_price=col.l_extendedprice.sum(),
            sum_disc_price=REVENUE.sum(),
            sum_charge=product(REVENUE, 1 + col.l_tax, 6).sum(),
            avg_qty=col.l_quantity.mean(),
            avg_price=col.l_extendedprice.mean(),
            avg_disc=col.l_discount.mean(),
            count_order=pl.len(),
        )
        .sort("l_returnflag", "l_linestatus")
    )


def q2(t: Frames) -> pl.LazyFrame:
    return (
        t["part"]
        .filter(col.p_size == 15, col.p_type.str.ends_with("BRASS"))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(suppliers_in(t, nations_in(t, "EUROPE")), left_on="ps_suppkey", right_on="s_suppkey")
        .filter(col.ps_supplycost == col.ps_supplycost.min().over("p_partkey"))
        .select(
            *("s_acctbal", "s_name", "n_name", "p_partkey"),
            *("p_mfgr", "s_address", "s_phone", "s_comment"),
        )
        .sort("s_acctbal", "n_name", "s_name", "p_partkey", descending=[True, False, False, False])
        .head(100)
    )


def q3(t: Frames) -> pl.LazyFrame:
    day = date(1995, 3, 15)
    return (
        lines_of_orders(t, orders_of(t, t["customer"].filter(col.c_mktsegment == "BUILDING")))
        .filter(col.o_orderdate < day, col.l_shipdate > day)
        .group_by("l_orderkey", "o_orderdate", "o_shippriority")
        .agg(revenue=REVENUE.sum())
        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
        .sort("revenue", "o_orderdate", descending=[True, False])
        .head(10)
    )


def q4(t: Frames) -> pl.LazyFrame:
    # A semi join would build its table from the lines, which are far more than the orders.
    orders = t["orders"].filter(during("o_orderdate", date(1993, 7, 1), date(1993, 10, 1)))
    return (
        lines_of_orders(t, orders)
        .filter(IS_LATE)
        .unique(["l_orderkey", "o_orderpriority"])
        .group_by("o_orderpriority")
        .len("order_count")
        .sort("o_orderpriority")
    )


def q5(t: Frames) -> pl.LazyFrame:
    return (
        lines_of_orders(t, orders_of(t, customers_in(t, nations_in(t, "ASIA"))))
        .filter(during("o_orderdate", date(1994, 1, 1), date(1995, 1, 1)))
        .join(
            t["supplier"],
            left_on=["l_suppkey", "c_nationkey"],
            right_on=["s_suppkey", "s_nationkey"],
        )
        .group_by("n_name")
        .agg(revenue=REVENUE.sum())
        .sort("revenue", descending=True)
    )


def q6(t: Frames) -> pl.LazyFrame:
    return (
        t["lineitem"]
        .filter(
            during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)),
            col.l_discount.is_between(Decimal("0.05"), Decimal("0.07")),
            col.l_quantity < 24,
        )
        .select(revenue=total(product(col.l_extendedprice, col.l_discount, 4)))
    )


def q7(t: Frames) -> pl.LazyFrame:
    nations = nations_named(t, "FRANCE", "GERMANY")
    customers = customers_in(t, nations).select("c_custkey", cust_nation="n_name")
    suppliers = suppliers_in(t, nations).select("s_suppkey", supp_nation="n_name")
    return (
        t["lineitem"]
        .filter(during("l_shipdate", date(1995, 1, 1), date(1997, 1, 1)))
        .join(suppliers, left_on="l_suppkey", right_on="s_suppkey")
        .join(orders_of(t, customers), left_on="l_orderkey", right_on="o_orderkey")
        .filter(col.supp_nation != col.cust_nation)
        .group_by("supp_nation", "cust_nation", l_year=col.l_shipdate.dt.year())
        .agg(revenue=REVENUE.sum())
        .sort("supp_nation", "cust_nation", "l_year")
    )


def q8(t: Frames) -> pl.LazyFrame:
    customers = customers_in(t, nations_in(t, "AMERICA")).select("c_custkey")
    return (
        lines_of_parts(t, col.p_type == "ECONOMY ANODIZED STEEL")
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .filter(during("o_orderdate", date(1995, 1, 1), date(1997, 1, 1)))
        .join(customers, left_on="o_custkey", right_on="c_custkey")
        .join(suppliers_in(t, t["nation"]), left_on="l_suppkey", right_on="s_suppkey")
        .group_by(o_year=col.o_orderdate.dt.year())
        .agg(mkt_share=real(REVENUE.filter(col.n_name == "BRAZIL").sum()) / real(REVENUE.sum()))
        .sort("o_year")
    )


def q9(t: Frames) -> pl.LazyFrame:
    offers = (
        t["part"]
        .filter(col.p_name.str.contains("green", literal=True))
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(suppliers_in(t, t["nation"]), left_on="ps_suppkey", right_on="s_suppkey")
    )
    return (
        t["lineitem"]
        .join(offers, left_on=["l_partkey", "l_suppkey"], right_on=["p_partkey", "ps_suppkey"])
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .group_by(nation="n_name", o_year=col.o_orderdate.dt.year())
        .agg(sum_profit=(REVENUE - product(col.ps_supplycost, col.l_quantity, 4)).sum())
        .sort("nation", "o_year", descending=[False, True])
    )


def q10(t: Frames) -> pl.LazyFrame:
    orders = t["orders"].filter(during("o_orderdate", date(1993, 10, 1), date(1994, 1, 1)))
    return (
        lines_of_orders(t, orders)
        .filter(col.l_returnflag == "R")
        .group_by(c_custkey="o_custkey")
        .agg(revenue=REVENUE.sum())
        .join(customers_in(t, t["nation"]), on="c_custkey")
        .select(
            *("c_custkey", "c_name", "revenue", "c_acctbal"),
            *("n_name", "c_address", "c_phone", "c_comment"),
        )
        .sort("revenue", descending=True)
        .head(20)
    )


def q11(t: Frames, fraction: float) -> pl.LazyFrame:
    suppliers = suppliers_in(t, nations_named(t, "GERMANY"))
    return (
        t["partsupp"]
        .join(suppliers, left_on="ps_suppkey", right_on="s_suppkey")
        .group_by("ps_partkey")
        .agg(value=(col.ps_supplycost * col.ps_availqty).sum())
        .filter(real(col.value) > real(col.value.sum()) * fraction)
        .sort("value", descending=True)
    )


def q12(t: Frames) -> pl.LazyFrame:
    is_high = col.o_orderpriority.is_in(["1-URGENT", "2-HIGH"])
    return (
        lines_of_orders(t, t["orders"])
        .filter(
            col.l_shipmode.is_in(["MAIL", "SHIP"]),
            IS_LATE,
            col.l_shipdate < col.l_commitdate,
            during("l_receiptdate", date(1994, 1, 1), date(1995, 1, 1)),
        )
        .group_by("l_shipmode")
        .agg(high_line_count=is_high.sum(), low_line_count=(~is_high).sum())
        .sort("l_shipmode")
    )


def q13(t: Frames) -> pl.LazyFrame:
    counts = (
        t["orders"]
        .filter(~col.o_comment.str.contains("special.*requests"))
        .group_by("o_custkey")
        .len("c_count")
    )
    return (
        t["customer"]
        .join(counts, left_on="c_custkey", right_on="o_custkey", how="left")
        .group_by(col.c_count.fill_null(0))
        .len("custdist")
        .sort("custdist", "c_count", descending=True)
    )


def q14(t: Frames) -> pl.LazyFrame:
    promoted = REVENUE.filter(col.p_type.str.starts_with("PROMO"))
    return (
        t["lineitem"]
        .filter(during("l_shipdate", date(1995, 9, 1), date(1995, 10, 1)))
        .join(t["part"], left_on="l_partkey", right_on="p_partkey")
        .select(promo_revenue=100 * real(promoted.sum()) / real(total(REVENUE)))
    )


def q15(t: Frames) -> pl.LazyFrame:
    best = (
        t["lineitem"]
        .filter(during("l_shipdate", date(1996, 1, 1), date(1996, 4, 1)))
        .group_by("l_suppkey")
        .agg(total_revenue=REVENUE.sum())
        .filter(col.total_revenue == col.total_revenue.max())
    )
    return (
        t["supplier"]
        .join(best, left_on="s_suppkey", right_on="l_suppkey")
        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue")
        .sort("s_suppkey")
    )


def q16(t: Frames) -> pl.LazyFrame:
    criticised = t["supplier"].filter(col.s_comment.str.contains("Customer.*Complaints"))
    return (
        t["part"]
        .filter(
            col.p_brand != "Brand#45",
            ~col.p_type.str.starts_with("MEDIUM POLISHED"),
            col.p_size.is_in([49, 14, 23, 45, 19, 3, 36, 9]),
        )
        .join(t["partsupp"], left_on="p_partkey", right_on="ps_partkey")
        .join(criticised, left_on="ps_suppkey", right_on="s_suppkey", how="anti")
        .group_by("p_brand", "p_type", "p_size")
        .agg(supplier_cnt=col.ps_suppkey.n_unique())
        .sort("supplier_cnt", "p_brand", "p_type", "p_size", descending=[True, False, False, False])
    )


def q17(t: Frames) -> pl.LazyFrame:
    return (
        lines_of_parts(t, (col.p_brand == "Brand#23") & (col.p_container == "MED BOX"))
        .filter(real(col.l_quantity) < 0.2 * real(col.l_quantity).mean().over("l_partkey"))
        .select(avg_yearly=real(total(col.l_extendedprice)) / 7)
    )


def q18(t: Frames) -> pl.LazyFrame:
    large = (
        t["lineitem"]
        .group_by("l_orderkey")
        .agg(quantity=col.l_quantity.sum())
        .filter(col.quantity > 300)
    )
    orders = t["orders"].join(large, left_on="o_orderkey", right_on="l_orderkey")
    return (
        t["customer"]
        .join(orders, left_on="c_custkey", right_on="o_custkey")
        .select("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "quantity")
        .sort("o_totalprice", "o_orderdate", descending=[True, False])
        .head(100)
    )


def q19(t: Frames) -> pl.LazyFrame:
    def parts(brand: int, size: str, containers: str, largest: int) -> pl.Expr:
        return (
            (col.p_brand == f"Brand#{brand}")
            & col.p_container.is_in([f"{size} {kind}" for kind in containers.split()])
            & col.p_size.is_between(1, largest)
        )

    by_least_quantity = {
        1: parts(12, "SM", "CASE BOX PACK PKG", 5),
        10: parts(23, "MED", "BAG BOX PKG PACK", 10),
        20: parts(34, "LG", "CASE BOX PACK PKG", 15),
    }
    return (
        lines_of_parts(t, pl.any_horizontal(by_least_quantity.values()))
        .filter(
            col.l_shipmode.is_in(["AIR", "AIR REG"]),
            col.l_shipinstruct == "DELIVER IN PERSON",
            pl.any_horizontal(
                test & col.l_quantity.is_between(least, least + 10)
                for least, test in by_least_quantity.items()
            ),
        )
        .select(revenue=total(REVENUE))
    )


def q20(t: Frames) -> pl.LazyFrame:
    overstocked = (
        lines_of_parts(t, col.p_name.str.starts_with("forest"))
        .filter(during("l_shipdate", date(1994, 1, 1), date(1995, 1, 1)))
        .group_by(ps_partkey="l_partkey", ps_suppkey="l_suppkey")
        .agg(shipped=col.l_quantity.sum())
        .join(t["partsupp"], on=["ps_partkey", "ps_suppkey"])
        .filter(2 * col.ps_availqty > col.shipped)
    )
    return (
        suppliers_in(t, nations_named(t, "CANADA"))
        .join(overstocked, left_on="s_suppkey", right_on="ps_suppkey", how="semi")
        .select("s_name", "s_address")
        .sort("s_name")
    )


def q21(t: Frames) -> pl.LazyFrame:
    suppliers = suppliers_in(t, nations_named(t, "SAUDI ARABIA"))
    late = (
        t["lineitem"]
        .filter(IS_LATE)
        .join(suppliers, left_on="l_suppkey", right_on="s_suppkey")
        .join(t["orders"], left_on="l_orderkey", right_on="o_orderkey")
        .filter(col.o_orderstatus == "F")
        .select("l_orderkey", "s_name", line="l_linenumber", supplier="l_suppkey")
    )
    return (
        t["lineitem"]
        .join(late, on="l_orderkey")
        .filter(col.l_suppkey != col.supplier)
        .group_by("l_orderkey", "line", "s_name")
        .agg(another_is_late=IS_LATE.any())
        .filter(~col.another_is_late)
        .group_by("s_name")
        .len("numwait")
        .sort("numwait", "s_name", descending=[True, False])
        .head(100)
    )


def q22(t: Frames) -> pl.LazyFrame:
    return (
        t["customer"]
        .with_columns(cntrycode=col.c_phone.str.head(2))
        .filter(col.cntrycode.is_in(["13", "31", "23", "29", "30", "18", "17"]))
        .filter(real(col.c_acctbal) > real(col.c_acctbal.filter(col.c_acctbal > 0)).mean())
        .join(t["orders"], left_on="c_custkey", right_on="o_custkey", how="anti")
        .group_by("cntrycode")
        .agg(numcust=pl.len(), totacctbal=col.c_acctbal.sum())
        .sort("cntrycode")
    )


def forms(scale: float) -> list[PolarsForm]:
    stock = partial(q11, fraction=float(stock_fraction(scale)))
    return [
        *(q1, q2, q3, q4, q5, q6, q7, q8, q9, q10, stock),
        *(q12, q13, q14, q15, q16, q17, q18, q19, q20, q21, q22),
    ]
