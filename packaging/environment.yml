# What `./dev check-installs` builds the conda package with.
name: skidpad-packaging
channels: [conda-forge, nodefaults]
dependencies:
  - rattler-build=0.63.0
