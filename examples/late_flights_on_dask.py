"""Usage: python late_flights_on_dask.py FLIGHTS.parquet"""

import sys

from distributed import Client

import sluice.dask

LATE = """
    select origin, count(*) as flights from flights where delay > ?
    group by origin order by flights desc limit 3
"""

if __name__ == "__main__":
    # For a real cluster, give its scheduler's address.
    with Client(n_workers=2, dashboard_address=None) as client, sluice.dask.connect(client) as db:
        db.register("flights", sys.argv[1])
        print(db.sql(LATE, [60]).to_pandas())
