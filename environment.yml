# What `make` needs. The files in environments/ add to the same prefix.
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2
  - gxx=15
  - cmake=4
  - ninja=1.13
  - ccache=4
  - libarrow=25.0
  - libparquet=25.0
  - libcurl=8
  - libiconv=1
  - snappy=1.2
  - zlib=1.3
  - zstd=1.5
  - brotli=1.2
  - lz4-c=1.10
  - libhwy=1.4
  - fmt=12
  - cli11=2
  - cpp-httplib=0.43
  - libedit=3.1
  - nlohmann_json=3
  - fast_float=8
  - unordered_dense=4
  - libutf8proc=2.11
  - re2=2025.11
  - wgpu-native=27.0
  - webgpu-headers=0.0.0.2024.11.12
  - opencl-headers=2025
