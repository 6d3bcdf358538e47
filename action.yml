name: radcheck audit
description: Audit a clinical or radiomics study's data, with annotations and a job summary.

inputs:
  study:
    description: A study file. By default the one in [tool.radcheck], or study.toml.
    default: ""
  data:
    description: The data, if no study file names them.
    default: ""
  args:
    description: More options for `radcheck audit`, one word a line.
    default: ""
  python-version:
    description: The Python that radcheck runs on. The job's own is left as it is.
    default: "3.12"

outputs:
  reports:
    description: A folder that holds report.html, report.json, report.sarif and report.xml.
    value: ${{ steps.install.outputs.reports }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/radcheck"
        bin="$RUNNER_TEMP/radcheck/bin"
        [ -d "$bin" ] || bin="$RUNNER_TEMP/radcheck/Scripts"
        "$bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "radcheck=$bin/radcheck" >> "$GITHUB_OUTPUT"
        echo "reports=$(mktemp -d "$RUNNER_TEMP/radcheck-reports.XXXXXX")" >> "$GITHUB_OUTPUT"

    # Inputs come in as variables, so that they are never read as shell.
    - shell: bash
      env:
        RADCHECK: ${{ steps.install.outputs.radcheck }}
        REPORTS: ${{ steps.install.outputs.reports }}
        STUDY: ${{ inputs.study }}
        DATA: ${{ inputs.data }}
        ARGS: ${{ inputs.args }}
      run: |
        words=(--format github)
        for suffix in html json sarif xml md; do words+=(--also "$REPORTS/report.$suffix"); done
        while IFS= read -r word; do [ -z "$word" ] || words+=("$word"); done <<< "$ARGS"
        [ -z "$STUDY" ] || words+=(--study "$STUDY")
        [ -z "$DATA" ] || words+=(-- "$DATA")
        status=0
        "$RADCHECK" audit "${words[@]}" || status=$?
        [ ! -f "$REPORTS/report.md" ] || cat "$REPORTS/report.md" >> "$GITHUB_STEP_SUMMARY"
        exit "$status"
