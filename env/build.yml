# Compiles and lints spile. `build/spile` loads its libraries from this environment.
channels: [conda-forge, nodefaults]
dependencies:
  - gxx_linux-64=15.3.0
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - pkg-config=0.29.2
  - clang-tools=22.1.0
  - clang-22=22.1.0  # The built-in headers that clang-tidy needs.
  - gtest=1.18.0
  - libarrow=25.0.0
  - libparquet=25.0.0
  - libpq=18.6
  - libsqlite=3.54.1
  - isa-l=2.32.1
  - zstd=1.5.7
  - xxhash=0.8.3
  - zlib=1.3.2
  - simdutf=8.2.0
  - cli11=2.7.2
  - fmt=12.2.0
  - yaml-cpp=0.8.0
  - nlohmann_json=3.12.0
