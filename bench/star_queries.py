"""The 13 queries of the Star Schema Benchmark (O'Neil, O'Neil and Chen), in four flights."""

KEYS = {
    "dates": "lo_orderdate = d_datekey",
    "customer": "lo_custkey = c_custkey",
    "supplier": "lo_suppkey = s_suppkey",
    "part": "lo_partkey = p_partkey",
}
NINETIES = "d_year between 1992 and 1997"
LAST_YEARS = "d_year in (1997, 1998)"
TWO_CITIES = " and ".join(f"{side}_city in ('UNITED KI1', 'UNITED KI5')" for side in "cs")
AMERICAS = "c_region = 'AMERICA' and s_region = 'AMERICA'"
TWO_MAKERS = "p_mfgr in ('MFGR#1', 'MFGR#2')"


def joined(*tables: str) -> str:
    return "lineorder" + "".join(f" join {table} on {KEYS[table]}" for table in tables)


def discounts(when: str, lowest: int, quantity: str) -> str:
    return (
        f"select sum(lo_extendedprice::bigint * lo_discount) as revenue from {joined('dates')} "
        f"where {when} and lo_discount between {lowest} and {lowest + 2} and lo_quantity {quantity}"
    )


def brands(parts: str, region: str) -> str:
    return (
        f"select sum(lo_revenue), d_year, p_brand from {joined('dates', 'part', 'supplier')} "
        f"where {parts} and s_region = '{region}' group by all order by d_year, p_brand"
    )


def trade(place: str, where: str) -> str:
    return (
        f"select c_{place}, s_{place}, d_year, sum(lo_revenue) as revenue "
        f"from {joined('customer', 'supplier', 'dates')} where {where} "
        "group by all order by d_year, revenue desc"
    )


def profits(keys: str, where: str) -> str:
    return (
        f"select d_year, {keys}, sum(lo_revenue - lo_supplycost) as profit from {joined(*KEYS)} "
        f"where {where} group by all order by d_year, {keys}"
    )


QUERIES = {
    "q1.1": discounts("d_year = 1993", 1, "< 25"),
    "q1.2": discounts("d_yearmonthnum = 199401", 4, "between 26 and 35"),
    "q1.3": discounts("d_weeknuminyear = 6 and d_year = 1994", 5, "between 26 and 35"),
    "q2.1": brands("p_category = 'MFGR#12'", "AMERICA"),
    "q2.2": brands("p_brand between 'MFGR#2221' and 'MFGR#2228'", "ASIA"),
    "q2.3": brands("p_brand = 'MFGR#2239'", "EUROPE"),
    "q3.1": trade("nation", f"c_region = 'ASIA' and s_region = 'ASIA' and {NINETIES}"),
    "q3.2": trade(
        "city", f"c_nation = 'UNITED STATES' and s_nation = 'UNITED STATES' and {NINETIES}"
    ),
    "q3.3": trade("city", f"{TWO_CITIES} and {NINETIES}"),
    "q3.4": trade("city", f"{TWO_CITIES} and d_yearmonth = 'Dec1997'"),
    "q4.1": profits("c_nation", f"{AMERICAS} and {TWO_MAKERS}"),
    "q4.2": profits("s_nation, p_category", f"{AMERICAS} and {LAST_YEARS} and {TWO_MAKERS}"),
    "q4.3": profits(
        "s_city, p_brand",
        f"c_region = 'AMERICA' and s_nation = 'UNITED STATES' and {LAST_YEARS} "
        "and p_category = 'MFGR#14'",
    ),
}
