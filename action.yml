name: memlint
description: Find what the Memstead engine would warn about or lose, and annotate the lines.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: Files and folders to check, split by white space. Quote a name that holds a space.
    default: .
  fail-on:
    description: "The least severity that fails the step: error, warning or never. Empty follows the settings."
    default: ""
  since:
    description: Show only the findings that this git revision did not have. It must be in the clone.
    default: ""
  sarif-file:
    description: Also write the findings to this file, as SARIF.
    default: ""
  args:
    description: More options for `memlint check`.
    default: ""

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.check.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.check.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.check.outputs.notes }}
  files:
    description: The number of entity files checked.
    value: ${{ steps.check.outputs.files }}

runs:
  using: composite
  steps:
    - id: check
      name: Run memlint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/action.sh"
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
