# DuckDB's command line, which the benchmark of cold queries runs.
channels: [conda-forge, nodefaults]
dependencies:
  - duckdb-cli=1.5.1
