name: notch audit
description: Name each commit that ticks a task without proof or rewrites a plan's records, and run the checks again.
branding:
  icon: check-square
  color: green

inputs:
  range:
    description: BASE..TIP, or one commit for its whole history. By default, what the pull request, merge group or push adds.
    default: ""
  rerun:
    description: Whether to run notch.toml's checks on a fresh checkout of the tip, true or false. Install their tools first.
    default: "true"
  skip:
    description: With rerun, the checks to leave out, separated by commas.
    default: ""
  require:
    description: The weakest label that a tick of the range may have, such as proven or checked. By default, any.
    default: ""
  plan:
    description: The name or path of one plan. By default, every governed plan.
    default: ""
  working-directory:
    description: The folder of the checkout.
    default: "."

outputs:
  range:
    description: The range that was audited.
    value: ${{ steps.audit.outputs.range }}

runs:
  using: composite
  steps:
    # A job's own Go stays first on PATH, since rerun may test with it.
    - id: go
      shell: bash
      run: command -v go >/dev/null || echo missing=true >>"$GITHUB_OUTPUT"
    - if: steps.go.outputs.missing == 'true'
      uses: actions/setup-go@v6
      with:
        go-version: stable
        cache: false
    - name: Build notch
      shell: bash
      run: |
        unset GOOS GOARCH
        go build -C "$GITHUB_ACTION_PATH" -o "$RUNNER_TEMP/notch-bin/" -mod=readonly -buildvcs=false ./cmd/notch
      env:
        CGO_ENABLED: "0"
        GOTOOLCHAIN: auto
        GOWORK: "off"
    - id: audit
      name: Audit
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: PATH="$RUNNER_TEMP/notch-bin:$PATH" bash "$GITHUB_ACTION_PATH/action/audit.sh"
      env:
        AUDIT_RANGE: ${{ inputs.range }}
        AUDIT_RERUN: ${{ inputs.rerun }}
        AUDIT_SKIP: ${{ inputs.skip }}
        AUDIT_REQUIRE: ${{ inputs.require }}
        AUDIT_PLAN: ${{ inputs.plan }}
        AUDIT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
        AUDIT_HEAD: ${{ github.event.pull_request.head.sha }}
        AUDIT_DEFAULT: ${{ github.event.repository.default_branch }}
        AUDIT_FROM: ${{ github.event.pull_request.head.repo.full_name || github.event.workflow_run.head_repository.full_name }}
