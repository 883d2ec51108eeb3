# Software devices for the tests, on Linux: lavapipe for WebGPU, and the loader that finds PoCL.
channels: [conda-forge, nodefaults]
dependencies:
  - mesa-lavapipe=26
  - ocl-icd=2.3
