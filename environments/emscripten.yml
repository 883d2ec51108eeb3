# Installed in .env-emscripten, because its Clang would contend with GCC in one prefix.
channels: [conda-forge, nodefaults]
dependencies:
  - emscripten=4.0.9
