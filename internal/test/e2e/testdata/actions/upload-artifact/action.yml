name: upload-artifact
description: A stand-in that copies to the folder $STORE.
inputs:
  name: {description: The artifact's name.}
  path: {description: The folder.}
  overwrite: {description: Always taken as true.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        SOURCE: ${{ inputs.path }}
        NAME: ${{ inputs.name }}
      run: |
        mkdir -p "$STORE/artifacts"
        cp -RT "$SOURCE" "$STORE/artifacts/$NAME"
