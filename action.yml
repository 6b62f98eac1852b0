name: tffit
description: Check that a Terraform or OpenTofu plan will fit the cloud before it is applied.

inputs:
  path:
    description: Plan JSON, saved plans or folders, one a line. They are taken as applies that run at once.
    default: .
  working-directory:
    description: The folder that all other paths start from.
    default: .
  args:
    description: Further arguments of `tffit check`, one a line, such as `--os-admin-cloud=prod-reader`.
    default: ""

outputs:
  verdict:
    description: pass, fail, risk or incomplete. It is empty if tffit could not run.
    value: ${{ steps.check.outputs.verdict }}
  json:
    description: The path of the JSON report.
    value: ${{ steps.check.outputs.json }}
  markdown:
    description: The path of the report as a pull-request comment.
    value: ${{ steps.check.outputs.markdown }}
  sarif:
    description: The path of the report as SARIF.
    value: ${{ steps.check.outputs.sarif }}
  junit:
    description: The path of the report as JUnit XML.
    value: ${{ steps.check.outputs.junit }}

runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false

    - name: Build tffit
      shell: bash
      run: go build -C "$GITHUB_ACTION_PATH" -buildvcs=false -o "$RUNNER_TEMP/tffit" ./cmd/tffit

    - name: Check the plan
      id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        PLAN_PATHS: ${{ inputs.path }}
        MORE_ARGS: ${{ inputs.args }}
      run: |
        reports=$(mktemp -d "$RUNNER_TEMP/tffit-XXXXXX")
        args=(--output github=-)
        for format in json markdown sarif junit; do
          args+=(--output "$format=$reports/report.$format")
        done
        while IFS= read -r line; do
          if [ -n "$line" ]; then args+=("$line"); fi
        done <<<"$MORE_ARGS"$'\n--\n'"$PLAN_PATHS"

        status=0
        "$RUNNER_TEMP/tffit" check "${args[@]}" || status=$?
        if [ -f "$reports/report.json" ]; then
          {
            sed -n 's/^  "verdict": "\(.*\)",$/verdict=\1/p' "$reports/report.json"
            for format in json markdown sarif junit; do echo "$format=$reports/report.$format"; done
          } >>"$GITHUB_OUTPUT"
        fi
        exit "$status"
