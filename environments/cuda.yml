# Compiles the generated kernels. Linux only; the driver comes from the machine.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-nvrtc=13.2
