# A benchmark peer. Each peer has an environment of its own, because their pins conflict.
channels: [conda-forge, nodefaults]
dependencies:
  - connectorx=0.3.3
  - pyarrow=17.0.0
