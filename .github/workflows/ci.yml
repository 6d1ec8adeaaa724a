name: Build, test and package

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable && rustup default stable && scripts/setup
      - name: Run the unit tests
        run: cargo test --locked --workspace --lib
      - run: scripts/package
      - name: Replay and heal in the runner's own browser
        run: |
          target/release/surefoot install
          target/release/surefoot doctor
          target/release/surefoot demo
      - uses: actions/upload-artifact@v4
        with:
          name: surefoot-${{ matrix.os }}
          path: target/package

  # The browser tests use Debian's packages, and mount their own policies, which needs the privilege.
  test:
    runs-on: ubuntu-latest
    container:
      image: rust:1-bookworm
      options: --privileged --shm-size=2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
