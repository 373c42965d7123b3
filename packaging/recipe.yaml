# rattler-build build --recipe packaging/recipe.yaml --channel conda-forge
# The pins are those of environment.yml, and a test keeps them so.
package:
  name: skidpad
  version: 0.1.0

source:
  path: ..

build:
  script:
    env:
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="") }}
      CMAKE_CXX_COMPILER_LAUNCHER: ${{ env.get("CMAKE_CXX_COMPILER_LAUNCHER", default="") }}
    # Whole folders at a time: quickest when nothing is cached.
    content: >-
      ${{ PYTHON }} -m pip install . -v --no-deps --no-build-isolation
      -Cbuild-dir=build/release -Ccmake.define.CMAKE_UNITY_BUILD_BATCH_SIZE=0

requirements:
  build:
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake =4.4.4
    - ninja =1.13.2
  host:
    - libtorch =2.14.1 cpu_mkl*
    - mkl =2026.1.0
    - libonnx =1.22.0
    - libprotobuf =7.35.1
    - onnxruntime-cpp =1.24.2 *cpu
    - cli11 =2.7.2
    - nlohmann_json =3.12.0
    - tomlplusplus =3.3.0
    - fmt =12.1.0
    - libboost-headers =1.91.0
    - zlib =1.3.2
    - libpng =1.6.59
    - libjpeg-turbo =3.2.0
    - indicators =2.3
    - inja =3.5.0
    - libhwy =1.4.0
    - libgrpc =1.83.1
    - liblightgbm =4.7.0 cpu*
    - pugixml =1.15
    - yaml-cpp =0.8.0
    - libiconv =1.18
    - libzip =1.12.1
    - reproc-cpp =14.2.8.post0
    - eigen =5.0.1
    - python =3.13
    - pip
    - nanobind =2.12.0
    - scikit-build-core =1.1.1
  run:
    - libtorch =2.14.1 cpu_mkl*
    - onnxruntime-cpp =1.24.2 *cpu
    - tomlplusplus =3.3.0
    - python
    - numpy >=2
    - huggingface_hub
    - ffmpeg >=5.1

tests:
  - python:
      imports: [skidpad]
  - script:
      - skidpad doctor dave2

about:
  summary: A test lab for learned driving models
