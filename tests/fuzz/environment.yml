# libFuzzer and the sanitizers of the Clang in environment.yml, for `./dev fuzz`.
name: skidpad-fuzz
channels: [conda-forge, nodefaults]
dependencies:
  - clang-22=22.1.5 # its headers lie beside the sanitizers
  - compiler-rt22=22.1.5
  - llvm-tools-22=22.1.6 # names the functions in a stack trace
