# The test servers, the readers that check spile's output, and the linters for scripts.
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - postgresql=18.6
  - python-duckdb=1.5.1
  - pyarrow=25.0.0
  - psycopg=3.3.3
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - ruff=0.16.9
  - mypy=2.3.0
  - shellcheck=0.11.0
  - sqlite=3.53.4
  - isa-l=2.32.1
  - time=1.10
