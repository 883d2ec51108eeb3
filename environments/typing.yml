# mypy goes beside the packages whose types it reads.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - mypy=1.20
