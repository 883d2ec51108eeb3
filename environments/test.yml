# The Python module, the tests, and the engines they compare against.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - nanobind=2.12
  - pyarrow=25.0
  - python-duckdb=1.5.1
  - polars=1.44
  - pandas=3.0
  - numpy=2
  - sqlalchemy=2.1
  # Polars imports it through SQLAlchemy.
  - greenlet=3
  - anywidget=0.11
  - dask-core=2026.8
  - distributed=2026.8
  - pytest=9
  - pytest-xdist=3
  - gtest=1
