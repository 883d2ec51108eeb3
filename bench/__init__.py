"""Benchmarks: whole queries, timed beside DuckDB and Polars, with every answer checked."""
