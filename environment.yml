name: mrlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9
  - backports.zstd>=1.0
  - cloudpickle>=3.0
  - cramjam>=2.11
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - matplotlib-base>=3.8.4
  - nbconvert>=7.16
  - nbval>=0.11
  - numpy>=2.0
  - pandas>=2.2.2
  - psutil>=5.9
  - pygments>=2.17
  - pytest>=8
  - pytest-xdist>=3.6
  - pip
  - pip:
      - -e .
