name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: 1.27.x
          cache-dependency-path: "**/go.sum"
      - name: Start Qdrant
        run: docker compose up --detach --wait
      - run: .ci/run
        env:
          COLORFAST_QDRANT_ADDR: 127.0.0.1:6334
