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
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: ./
        with:
          upload-sarif: true
