# For the npm package, and to fetch the flights file.
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=26
