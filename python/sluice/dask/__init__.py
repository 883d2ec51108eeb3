"""The same SQL, over partitions that stay on the workers of a `dask.distributed` cluster.

>>> db = sluice.dask.connect(client)
>>> db.register("flights", "flights/*.parquet")
>>> db.sql("select origin, avg(delay) from flights group by all").to_pandas()
"""

try:
    import distributed  # noqa: F401
except ImportError as error:
    raise ImportError("sluice.dask needs dask, distributed and pandas") from error

from sluice.dask._connection import Connection, connect

__all__ = ["Connection", "connect"]

for _name in __all__:
    globals()[_name].__module__ = __name__
