# Compiles the generated kernels. Linux only; the driver comes from the machine. The solver takes
# the newest NVRTC whose code that driver can load: 12.9 for any driver of CUDA 12.
channels: [conda-forge, nodefaults]
dependencies:
  - cuda-nvrtc>=12.9,<13.3
