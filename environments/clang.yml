# For libFuzzer. In a prefix of its own, so that it does not replace GCC.
channels: [conda-forge, nodefaults]
dependencies:
  - clangxx=22
  - compiler-rt=22
  - gxx_impl_linux-64=15
