name: tfparity
description: Test a TensorFlow binding or library with this version of tfparity, and publish the report
inputs:
  command:
    description: run, watch, bench or merge. Empty, to install only
    default: run
  arguments:
    description: What follows the command. It is split like a shell line, but no shell runs it
    default: ""
  extras:
    description: Extras to install, with commas between them. Empty, if you give --library
    default: cpu
  packages:
    description: More for pip to install, one requirement on each line
    default: ""
  python:
    description: The Python to install with, 3.11 or later
    default: python
  out:
    description: The folder for the results
    default: parity
  artifact:
    description: The name to upload that folder under. Empty, to upload nothing
    default: parity
outputs:
  tfparity:
    description: The installed command, for later steps
    value: ${{ steps.install.outputs.bin }}/tfparity

# Inputs reach the scripts as variables, so that none is ever read as code.
runs:
  using: composite
  steps:
    - id: install
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_EXTRAS: ${{ inputs.extras }}
        INPUT_PACKAGES: ${{ inputs.packages }}
      run: |
        # An environment of its own, which leaves the job's Python and PATH as they are.
        home=$(mktemp -d "$RUNNER_TEMP/tfparity.XXXXXX")
        "$INPUT_PYTHON" -m venv "$home"
        bin=$home/bin
        [ -d "$bin" ] || bin=$home/Scripts
        printf '%s\n' "$INPUT_PACKAGES" > "$home/packages.txt"
        "$bin/python" -P -m pip install --quiet --no-compile --requirement "$home/packages.txt" \
          "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
        echo "bin=$bin" >> "$GITHUB_OUTPUT"

    - id: tfparity
      if: inputs.command != ''
      shell: bash
      env:
        TFPARITY_BIN: ${{ steps.install.outputs.bin }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        # With exec, the signal that cancels the job reaches tfparity.
        exec "$TFPARITY_BIN/python" -P -c '
        import os, sys
        from tfparity import cli, system
        sys.argv[0] = "tfparity"
        try:
            sys.argv += system.split_command(os.environ["INPUT_ARGUMENTS"])
        except ValueError as mistake:
            print(f"tfparity: The arguments cannot be split. {mistake}.", file=sys.stderr)
            sys.exit(2)
        cli.app()
        ' "$INPUT_COMMAND" --out "$INPUT_OUT"

    - id: summary
      if: always() && steps.tfparity.outcome != 'skipped'
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_OUT: ${{ inputs.out }}
      run: |
        case $INPUT_COMMAND in
          run | merge) page=$INPUT_OUT/summary.md ;;
          bench) page=$INPUT_OUT/bench.md ;;
          *) exit 0 ;;
        esac
        [ ! -f "$page" ] || cat "$page" >> "$GITHUB_STEP_SUMMARY"

    - if: always() && steps.tfparity.outcome != 'skipped' && inputs.artifact != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact }}
        path: ${{ inputs.out }}
