name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tox:
    name: ${{ matrix.tox }} on ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, python: "3.11", tox: "lint,py,slow" }
          - { os: ubuntu-latest, python: "3.14", tox: py }
          # The other tests need Linux's sandbox, signals or terminals.
          - { os: macos-latest, python: "3.13", tox: portable }
          - { os: windows-latest, python: "3.12", tox: portable }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: python -m pip install tox
      - run: python -m tox -e "${{ matrix.tox }}"
