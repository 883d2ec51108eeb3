# The oldest Node that the npm package supports.
channels: [conda-forge, nodefaults]
dependencies:
  - nodejs=20
