name: cache/save
description: A stand-in that saves to the folder $STORE, refuses the keys that GitHub does, and never replaces an entry.
inputs:
  path: {description: The file or folder.}
  key: {description: The key.}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        SOURCE: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
      run: |
        [[ $KEY != *,* && ${#KEY} -le 512 ]]
        mkdir -p "$STORE/cache"
        [ -e "$STORE/cache/$KEY" ] || cp -R "$SOURCE" "$STORE/cache/$KEY"
