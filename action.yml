name: diffgate
description: Fail a pull request on the static-analysis findings that it causes, and on no others.
branding:
  icon: git-pull-request
  color: green

inputs:
  fail-on:
    description: The lowest severity of a new finding that fails the step (error, warning or note), or never.
  on-gap:
    description: Which changed lines that were not analysed fail the step, auto, any or never. The default is the configuration's.
  analyzers:
    description: The analyzers to run, with commas between them. By default they follow from the repository.
  config:
    description: The configuration file. The default is .diffgate.yml, if there is one.
  config-from:
    description: The side whose .diffgate.yml holds, head or base. With base, a change cannot switch its own gate off.
  set:
    description: Settings that override the configuration, one KEY=VALUE on each line.
  base:
    description: The revision to compare with. By default it follows from the event.
  head:
    description: The commit to judge. The default is the work tree.
  long-lived-branches:
    description: Patterns of branches, such as develop or release/*, that changes are merged into. A push to one is judged by itself, as one to the default branch or a protected one is.
  all:
    description: Whether to analyse every unit. With auto, only a run on the default branch does, which warms the cache.
    default: auto
  jobs:
    description: How many units to analyse at once. The default is the number of processors.
  variant:
    description: The variant of the configuration to run. The default is all of them.
  shard:
    description: The share of the work to do, as I/N. A later job with the input merge gives the verdict.
  merge:
    description: A folder with the downloaded artifacts of the shards, to judge instead of analysing.
  comment-from:
    description: Under workflow_run, a folder with the downloaded artifacts of the run, to post on its pull request.
  name:
    description: Keeps this job's comments, alerts and cache apart from another's. The default is made of the matrix values and the analyzers.
  working-directory:
    description: The checkout, if it is not the workspace.
    default: .

  build-command:
    description: The command that builds the C or C++ code, from which the compile commands are recorded.
  logfile:
    description: An existing compile_commands.json.
  ctu:
    description: Whether CodeChecker analyses across translation units. Setting it turns CodeChecker on.
  codechecker-config:
    description: CodeChecker's own configuration file. Setting it turns CodeChecker on.
  codechecker-version:
    description: The release of CodeChecker to install. By default an installed one serves, or else the latest.
  llvm-version:
    description: The major version of clang and clang-tidy to use. By default an installed one serves, or else the system's package.
  install:
    description: Whether to install cppcheck, clang and CodeChecker when the run needs them.
    default: "true"

  token:
    description: The token for the check run, the comments and code scanning. Whatever it does not allow is left out.
    default: ${{ github.token }}
  publish:
    description: Where findings appear besides the log and the job summary. Any of annotations, check, comment and review, or none.
    default: annotations,check,comment,review
  sarif:
    description: Whether to write SARIF, for which every unit is analysed.
    default: "false"
  upload-sarif:
    description: "Whether to write SARIF and send it to code scanning. It needs the permission security-events: write."
    default: "false"
  server:
    description: The address of a report service to send the result to.
  server-token:
    description: A write token of the report service.
  triage:
    description: Whether a finding that the report service has as a false positive or as accepted passes.
    default: "true"
  cache-url:
    description: The address of a shared cache, such as SERVER/cache/OWNER/NAME of a report service.
  cache-token:
    description: The token that fills the shared cache. It is used only on the default branch. Other runs read with server-token.
  artifact:
    description: Whether to upload the HTML report and the JSON result as an artifact.
    default: "true"
  cache:
    description: Whether to keep the binary and the analysis results in the Actions cache.
    default: "true"
  binary:
    description: A diffgate binary of this release to use instead of the stock one, such as one with analyzers of your own.

outputs:
  verdict:
    description: pass, fail or error. Empty for a shard.
    value: ${{ steps.run.outputs.verdict }}
  new:
    description: The number of new findings.
    value: ${{ steps.run.outputs.new }}
  fixed:
    description: The number of fixed findings.
    value: ${{ steps.run.outputs.fixed }}
  triaged:
    description: How many of the new findings the report service excuses.
    value: ${{ steps.run.outputs.triaged }}
  changed-lines:
    description: The number of changed lines of code.
    value: ${{ steps.run.outputs.changed-lines }}
  analyzed-lines:
    description: How many of those were analysed.
    value: ${{ steps.run.outputs.analyzed-lines }}
  gaps:
    description: The number of runs of changed lines that were not analysed.
    value: ${{ steps.run.outputs.gaps }}
  notices:
    description: What bears on the verdict without changing it, one notice on each line.
    value: ${{ steps.run.outputs.notices }}
  warnings:
    description: true if the analysed units have any finding, new or old.
    value: ${{ steps.run.outputs.warnings }}
  warnings-in-diff:
    description: true if there is a new finding.
    value: ${{ steps.run.outputs.warnings-in-diff }}
  json:
    description: The path of the JSON result.
    value: ${{ steps.run.outputs.json }}
  sarif:
    description: The path of the SARIF file, if one was asked for.
    value: ${{ steps.run.outputs.sarif }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.run.outputs.html }}
  result-html-dir:
    description: The folder that holds the HTML report as index.html.
    value: ${{ steps.run.outputs.result-html-dir }}
  artifact:
    description: The name of the artifact.
    value: ${{ steps.prepare.outputs.artifact }}

runs:
  using: composite
  steps:
    - name: Look for diffgate
      id: binary
      shell: bash
      env:
        GIVEN_BINARY: ${{ inputs.binary }}
        PROJECT: ${{ inputs.working-directory }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/binary.sh" locate

    - name: Install Go, since the job has none
      if: steps.binary.outputs.install-go == 'true'
      uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
      with:
        go-version: ~${{ steps.binary.outputs.go }}
        cache: false

    - name: Restore diffgate
      id: restored
      if: steps.binary.outputs.key != '' && inputs.cache == 'true'
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Build diffgate
      if: steps.binary.outputs.key != '' && steps.restored.outputs.cache-hit != 'true'
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        WANTED_GO: ${{ steps.binary.outputs.go }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/action/binary.sh" build

    - name: Save diffgate
      if: steps.binary.outputs.key != '' && steps.restored.outputs.cache-hit != 'true' && inputs.cache == 'true'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.binary.outputs.path }}
        key: ${{ steps.binary.outputs.key }}

    - name: Check the inputs
      id: prepare
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        DIFFGATE_INPUTS: ${{ toJSON(inputs) }}
        DIFFGATE_MATRIX: ${{ toJSON(matrix) }}
      run: '"$BINARY" action prepare'

    - name: Restore earlier results
      if: steps.prepare.outputs.cache-key != ''
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cache-dir }}
        key: ${{ steps.prepare.outputs.cache-key }}
        restore-keys: ${{ steps.prepare.outputs.restore-keys }}

    - name: Run diffgate
      id: run
      shell: bash
      env:
        BINARY: ${{ steps.binary.outputs.path }}
        DIFFGATE_INPUTS: ${{ toJSON(inputs) }}
        DIFFGATE_MATRIX: ${{ toJSON(matrix) }}
        DIFFGATE_HOST_FOLDERS: >-
          {"GITHUB_WORKSPACE": ${{ toJSON(github.workspace) }}, "RUNNER_TEMP": ${{ toJSON(runner.temp) }},
          "RUNNER_TOOL_CACHE": ${{ toJSON(runner.tool_cache) }} }
        OUT: ${{ steps.prepare.outputs.out }}
      run: |
        status=0
        "$BINARY" action run "$OUT" || status=$?
        echo "status=$status" >>"$GITHUB_OUTPUT"

    - name: Save the results
      if: steps.prepare.outputs.cache-key != '' && steps.run.outputs.cache-grew == 'true'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.prepare.outputs.cache-dir }}
        key: ${{ steps.prepare.outputs.cache-key }}

    - name: Upload the report
      if: steps.prepare.outputs.artifact != '' && steps.run.outputs.json != ''
      continue-on-error: true
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.out }}
        overwrite: true

    - name: Give the verdict
      shell: bash
      env:
        STATUS: ${{ steps.run.outputs.status }}
      run: exit "${STATUS:-2}"
