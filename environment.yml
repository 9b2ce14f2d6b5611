name: suanzi
channels:
  - conda-forge
dependencies:
  - python=3.12 # The GPU bundle runs under this version.
  - pip
  # Build
  - cmake>=4.4
  - ninja
  - ccache
  - libhwy>=1.4
  - libboost-headers
  - openblas
  - scikit-build-core
  - dlpack
  # Tests
  - gtest
  - pytest
  - pytest-xdist
  - hypothesis
  - numpy>=2
  - scipy
  - mpmath
  - ml_dtypes
  - pytorch-cpu
  - matplotlib-base
  - distributed
  - mpi4py
  - mpich
  # Lint
  - clang-tools=22
  - clang-22
  - ruff
  - mypy
