# The compiler and every library that skidpad builds with. `./dev` creates it outside the checkout.
name: skidpad
channels: [conda-forge, nodefaults]
dependencies:
  - cxx-compiler=2.0.0
  - gxx=15.3.0
  - binutils=2.46.1
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
  - clang-tools=22.1.0
  - clang-22=22.1.5 # clang-tidy's builtin headers
  - libtorch=2.14.1=cpu_mkl*
  - mkl=2026.1.0
  - libonnx=1.22.0
  - libprotobuf=7.35.1
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - tomlplusplus=3.3.0
  - fmt=12.1.0
  - libboost-headers=1.91.0
  - zlib=1.3.2
  - libpng=1.6.59
  - libjpeg-turbo=3.2.0
  - gtest=1.17.0
  - benchmark=1.9.5
  - indicators=2.3
  - inja=3.5.0
  - libhwy=1.4.0
  - libgrpc=1.83.1
  - liblightgbm=4.7.0=cpu*
  - pugixml=1.15
  - python=3.13 # runs Hugging Face's client
  - huggingface_hub=1.32.0
