# From the repository's root: conda env create -f environment.yml
# The dependencies are in pyproject.toml.
name: losslab
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - pip
  - pip:
      - --editable .[test]
