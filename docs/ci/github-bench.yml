# Times a pull request's binding against its base, in one job and so on one machine.
# Fill in OWNER and COMMIT as for github.yml; the two commands start each checkout's adapter.
name: tfparity bench
on: [pull_request]
permissions:
  contents: read

jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: OWNER/tfparity@COMMIT
        with:
          command: bench
          arguments: --adapter head/my-adapter --against-adapter base/my-adapter
          artifact: bench
