"""Generated queries of many shapes, timed beside DuckDB and Polars, to find the slow ones."""
