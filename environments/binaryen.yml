# Installed in .env-binaryen. Emscripten's package pins version 117, which breaks optimised links.
channels: [conda-forge, nodefaults]
dependencies:
  - binaryen=121
