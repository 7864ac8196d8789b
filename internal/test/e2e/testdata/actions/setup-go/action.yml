name: setup-go
description: A stand-in that fails, since a job's own Go must be left alone.
inputs:
  go-version: {description: Unused.}
  cache: {description: Unused.}
runs:
  using: composite
  steps:
    - shell: bash
      run: exit 1
