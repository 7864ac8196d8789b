name: diffgate

on:
  pull_request:
  merge_group:
  push:
    branches: [main]

permissions:
  contents: read
  checks: write
  pull-requests: write
  security-events: write

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@d23441a48e516b6c34aea4fa41551a30e30af803 # v6.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-go@924ae3a1cded613372ab5595356fb5720e22ba16 # v6.5.0
        with:
          go-version-file: go.mod
      - uses: ./
        with:
          upload-sarif: true
