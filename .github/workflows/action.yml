name: The action
on: [push, pull_request]
permissions:
  contents: read

jobs:
  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - id: parity
        uses: ./
        with:
          arguments: --device cpu --device emulated-gpu -k Native/
      - run: '"$TFPARITY" diff parity parity'
        env:
          TFPARITY: ${{ steps.parity.outputs.tfparity }}
