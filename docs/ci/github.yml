# Copy to .github/workflows/tfparity.yml, and put your own adapter in.
# OWNER/tfparity is the repository that you get tfparity from, and COMMIT the version that you pin.
name: tfparity
on: [push, pull_request]
permissions:
  contents: read

jobs:
  parity:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/tfparity@COMMIT
        with:
          arguments: >-
            --adapter ./my-adapter --device cpu --device emulated-gpu
            --known-failures known-failures.txt
