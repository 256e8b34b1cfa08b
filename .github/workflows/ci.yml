name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  tox:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        environment:
          [tests, slow, lowest, lint, types,
           tf212, tf213, tf214, tf215, tf216, tf217, tf218, tf219, tf220, tf221, tf222]
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests run the last release's worker
      - run: sudo apt-get update && sudo apt-get install -y protobuf-compiler libjemalloc2 libtcmalloc-minimal4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install tox
      - run: tox -e ${{ matrix.environment }}
