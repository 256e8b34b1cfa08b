# As github.yml, on your own runner with an NVIDIA GPU. Give that runner the label gpu.
# Without a GPU the job fails, with status 2.
name: tfparity on a GPU
on: [push] # not pull_request, which would run a fork's code on your machine
permissions:
  contents: read

jobs:
  parity:
    runs-on: [self-hosted, linux, x64, gpu]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: OWNER/tfparity@COMMIT
        with:
          extras: cuda
          arguments: --adapter ./my-adapter --device gpu --known-failures known-failures.txt
          artifact: parity-gpu
