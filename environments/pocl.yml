# Installed in .env-pocl, because it needs another LLVM than lavapipe does.
channels: [conda-forge, nodefaults]
dependencies:
  - pocl-cpu=7.1
