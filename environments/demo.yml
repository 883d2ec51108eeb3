# npm fetches the flights file.
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=26
