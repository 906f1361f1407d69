# A benchmark peer. Each peer has an environment of its own, because their pins conflict.
channels: [conda-forge, nodefaults]
dependencies:
  - adbc-driver-postgresql=0.11.0
  - adbc-driver-sqlite=0.11.0
  - importlib_resources
  - pyarrow=24.0.0
