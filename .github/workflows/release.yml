name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version: stable
          cache: false # a release takes nothing from earlier runs
      - run: make test
      - run: scripts/release.sh "$GITHUB_REF_NAME"
      - name: Run the Linux archive outside the checkout
        shell: bash
        run: |
          tar -xzf "dist/$GITHUB_REF_NAME"/*_linux_amd64.tar.gz -C "$RUNNER_TEMP" --strip-components=1
          cd "$RUNNER_TEMP"
          ./diffgate version | grep -F "$GITHUB_REF_NAME"
          ./diffgate demo
      - name: Publish
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $GITHUB_REF_NAME == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$GITHUB_REF_NAME" "${flags[@]}" "dist/$GITHUB_REF_NAME"/*
