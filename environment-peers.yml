# Independent implementations that tests and benchmarks compare against, and the Python linters.
# Python's onnx does not solve together with environment.yml, hence a second environment.
name: skidpad-peers
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.13
  - pytorch=2.10.0=cpu*
  - torchvision=0.25.0=cpu*
  - pip
  - pip:
      - onnx==1.22.0
      - onnxscript==0.5.6
      - onnxruntime==1.26.0
      - opencv-python-headless==4.13.0.92
      - selenium==4.51.0
      - pytest==9.1.1
      - pytest-xdist==3.8.0
      - ruff==0.16.9
      - mypy==2.3.0
      - scipy==1.17.1
      - scikit-learn==1.8.0
      - grpcio==1.83.1
      - grpcio-tools==1.83.1
      - safetensors==0.8.0
      - timm==1.0.27
      - transformers==5.20.0
      - highway-env==1.10.2
      - pyxodr==0.1.3
      - scenariogeneration==0.16.7 # for ASAM's schemas
