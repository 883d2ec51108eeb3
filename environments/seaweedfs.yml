# A real S3 server, which the full tests read from.
channels: [conda-forge, nodefaults]
dependencies:
  - seaweedfs=4
