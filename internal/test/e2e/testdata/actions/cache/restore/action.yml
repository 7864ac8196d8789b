name: cache/restore
description: A stand-in that restores from the folder $STORE, by key or else by prefix.
inputs:
  path: {description: The file or folder.}
  key: {description: The exact key.}
  restore-keys: {description: Prefixes of other keys.}
outputs:
  cache-hit:
    description: Whether the exact key was found.
    value: ${{ steps.restore.outputs.hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        KEY: ${{ inputs.key }}
        PREFIXES: ${{ inputs.restore-keys }}
      run: |
        if [ -e "$STORE/cache/$KEY" ]; then echo hit=true >>"$GITHUB_OUTPUT"; fi
        for prefix in "$KEY" $PREFIXES; do
          for entry in "$STORE/cache/$prefix"*; do
            if [ -e "$entry" ]; then
              mkdir -p "$(dirname "$TARGET")"
              exec cp -RT "$entry" "$TARGET"
            fi
          done
        done
