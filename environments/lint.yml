# Installed in .env-lint, because Clang's packages would contend with GCC's in one prefix.
channels: [conda-forge, nodefaults]
dependencies:
  - clang-tools=22.1
  # For the headers that clang-tidy needs, such as stddef.h.
  - clang=22.1
  - ruff=0.16
