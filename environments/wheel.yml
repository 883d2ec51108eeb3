# Builds the wheel, and copies into it the libraries that it links.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.12
  - nanobind=2.12
  - pip
  - scikit-build-core=1
  - auditwheel=6
  - patchelf
