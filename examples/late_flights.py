"""Usage: python late_flights.py FLIGHTS.parquet"""

import sys

import pandas

import sluice

LATE = """
    select origin, count(*) as flights from flights where delay > ?
    group by origin order by flights desc limit 3
"""

with sluice.connect() as db:
    db.register("flights", pandas.read_parquet(sys.argv[1]))
    print(db.sql(LATE, [60]).to_pandas())
    print(db.explain(LATE, [60]))
