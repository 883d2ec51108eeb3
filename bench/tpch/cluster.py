"""The 22 queries on a local Dask cluster, and five of them on persisted Dask DataFrames."""

import os
import signal
import statistics
import tempfile
import threading
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import dask.dataframe
import pandas
import pyarrow
import pyarrow.parquet
from distributed import Client, wait

import sluice
import sluice.dask
from bench.measure import (
    WrongAnswerError,
    figure,
    median_ms,
    print_table,
    require_same,
    rows_in_order,
    run_once,
)
from bench.relational.query import tables_in
from bench.tpch.generate import write_tables
from bench.tpch.sql import texts

type Frames = dict[str, Any]

CORES = os.cpu_count() or 1
WORKERS = max(min(CORES, 4), 2)
# Dask hands back the last result of the same graph, unless it has had time to forget that.
FORGET_S = 0.2
KILLED_IN = "q9"
COLUMNS = {
    "lineitem": "orderkey partkey quantity extendedprice discount tax returnflag linestatus "
    "shipdate commitdate receiptdate shipmode",
    "orders": "orderkey custkey orderdate orderpriority shippriority",
    "customer": "custkey mktsegment",
    "part": "partkey type",
}


def day(text: str) -> datetime:
    return datetime.fromisoformat(text)


def q1(f: Frames) -> pandas.DataFrame:
    rows = f["lineitem"][f["lineitem"].shipdate <= day("1998-09-02")]
    rows = rows.assign(net=rows.extendedprice * (1 - rows.discount))
    rows = rows.assign(charge=rows.net * (1 + rows.tax))
    sums = {name: (name, "sum") for name in ("quantity", "extendedprice", "net", "charge")}
    means = {f"mean_{name}": (name, "mean") for name in ("quantity", "extendedprice", "discount")}
    groups = rows.groupby(["returnflag", "linestatus"], observed=True)
    found = groups.agg(**sums, **means, n=("tax", "count"), split_out=1).compute().reset_index()
    return found.astype({"returnflag": str, "linestatus": str}).sort_values(
        ["returnflag", "linestatus"]
    )


def q3(f: Frames) -> pandas.DataFrame:
    buyers = f["customer"][f["customer"].mktsegment == "BUILDING"]
    orders = f["orders"][f["orders"].orderdate < day("1995-03-15")].merge(buyers, on="custkey")
    rows = f["lineitem"][f["lineitem"].shipdate > day("1995-03-15")].merge(orders, on="orderkey")
    rows = rows.assign(revenue=rows.extendedprice * (1 - rows.discount))
    revenue = rows.groupby(["orderkey", "orderdate", "shippriority"]).revenue.sum()
    found = revenue.nlargest(10).compute().reset_index()
    found = found.assign(orderdate=found.orderdate.dt.date)
    return found[["orderkey", "revenue", "orderdate", "shippriority"]]


def q6(f: Frames) -> pandas.DataFrame:
    rows = f["lineitem"]
    in_year = rows.shipdate.between(day("1994-01-01"), day("1994-12-31"))
    rows = rows[in_year & rows.discount.between(0.045, 0.075) & (rows.quantity < 24)]
    return pandas.DataFrame({"revenue": [(rows.extendedprice * rows.discount).sum().compute()]})


def q12(f: Frames) -> pandas.DataFrame:
    rows = f["lineitem"]
    is_late = (rows.commitdate < rows.receiptdate) & (rows.shipdate < rows.commitdate)
    in_year = rows.receiptdate.between(day("1994-01-01"), day("1994-12-31"))
    rows = rows[rows.shipmode.isin(["MAIL", "SHIP"]) & is_late & in_year]
    rows = rows.merge(f["orders"], on="orderkey")
    is_high = rows.orderpriority.isin(["1-URGENT", "2-HIGH"])
    groups = rows.assign(high=is_high, low=~is_high).groupby("shipmode", observed=True)
    found = groups[["high", "low"]].sum(split_out=1).compute().reset_index()
    return found.astype({"shipmode": str}).sort_values("shipmode")


def q14(f: Frames) -> pandas.DataFrame:
    rows = f["lineitem"][f["lineitem"].shipdate.between(day("1995-09-01"), day("1995-09-30"))]
    rows = rows.merge(f["part"], on="partkey")
    revenue = rows.extendedprice * (1 - rows.discount)
    promoted = revenue.where(rows.type.str.startswith("PROMO"), 0)
    return pandas.DataFrame({"share": [(100 * promoted.sum() / revenue.sum()).compute()]})


ON_FRAMES: dict[str, Callable[[Frames], pandas.DataFrame]] = {
    spelling.__name__: spelling for spelling in (q1, q3, q6, q12, q14)
}


def ask_frames(name: str, frames: Frames, _run: int) -> pandas.DataFrame:
    return ON_FRAMES[name](frames)


def with_doubles(table: pyarrow.Table) -> pyarrow.Table:
    is_decimal = pyarrow.types.is_decimal
    fields = [f.with_type(pyarrow.float64()) if is_decimal(f.type) else f for f in table.schema]
    return table.cast(pyarrow.schema(fields))


def read_share(path: Path, names: list[str], shares: int, share: int) -> pandas.DataFrame:
    """In the types that suit pandas best: doubles, its own times, and categories."""
    file = pyarrow.parquet.ParquetFile(path)
    count = file.num_row_groups
    groups = range(count * share // shares, count * (share + 1) // shares)
    table = with_doubles(file.read_row_groups(groups, [f"{path.stem[0]}_{name}" for name in names]))
    return table.rename_columns(names).to_pandas(date_as_object=False, strings_to_categorical=True)


def load_frames(client: Client, tables: dict[str, Path]) -> Frames:
    frames = {}
    for name, columns in COLUMNS.items():
        groups = pyarrow.parquet.read_metadata(tables[name]).num_row_groups
        shares = min(sum(client.nthreads().values()), groups)
        read = partial(read_share, tables[name], columns.split(), shares)
        parts = client.map(read, range(shares), pure=False)
        frames[name] = client.persist(dask.dataframe.from_delayed(parts))
    wait(list(frames.values()))
    return frames


def answer_alone(tables: dict[str, Path], text: str) -> pyarrow.Table:
    with sluice.connect("cpu") as db:
        for name, path in tables.items():
            db.sql(f"create view {name} as from '{path}'")
        return db.sql(text).to_arrow()


def require_bits(name: str, found: sluice.Result, expected: pyarrow.Table) -> None:
    if not found.to_arrow().equals(expected):
        raise WrongAnswerError(f"{name} differs from one process's answer")


def kill_in_mid_query(client: Client, ask: Callable[[], sluice.Result]) -> sluice.Result:
    process = min(client.run(os.getpid).values())
    killer = threading.Timer(run_once(ask).ms / 2000, os.kill, (process, signal.SIGKILL))
    killer.start()
    return ask()


def rows_of_table(
    client: Client, tables: dict[str, Path], scale: float, runs: int
) -> Iterator[list[str]]:
    queries = {name.split()[0]: text for name, text in texts(scale).items()}
    answers = {name: answer_alone(tables, text) for name, text in queries.items()}
    db = sluice.dask.connect(client, "cpu")
    for name, path in tables.items():
        db.register(name, path)
    frames = load_frames(client, tables)
    speedups = []
    for name, text in queries.items():
        expected = answers[name]
        timings = [run_once(partial(db.sql, text)) for _ in range(runs)]
        require_bits(name, timings[-1].answer, expected)
        ours = statistics.median(timing.ms for timing in timings)
        if name not in ON_FRAMES:
            yield [name, figure(ours), "", ""]
            continue
        theirs, frame = median_ms(partial(ask_frames, name, frames), runs, FORGET_S)
        require_same(
            name,
            list(frame.itertuples(index=False, name=None)),
            rows_in_order(with_doubles(expected)),
        )
        speedups.append(theirs / ours)
        yield [name, figure(ours), figure(theirs), figure(speedups[-1])]
    yield ["Geometric mean", "", "", figure(statistics.geometric_mean(speedups))]
    frames.clear()
    answer = kill_in_mid_query(client, partial(db.sql, queries[KILLED_IN]))
    require_bits(KILLED_IN, answer, answers[KILLED_IN])
    yield [f"{KILLED_IN}, with a worker killed", figure(answer.elapsed_ms), "", ""]


def run(scale: float, seed: int, runs: int) -> None:
    threads = max(CORES // WORKERS, 1)
    options = {"n_workers": WORKERS, "threads_per_worker": threads, "memory_limit": 0}
    with (
        tempfile.TemporaryDirectory() as folder,
        Client(dashboard_address=None, **options) as client,
    ):
        write_tables(scale, seed, Path(folder))
        print_table(
            f"Scale {scale:g} on {WORKERS} workers of {threads} threads, median ms",
            ["Query", "Sluice", "Dask DataFrame", "Speed-up"],
            rows_of_table(client, tables_in(Path(folder)), scale, runs),
        )
