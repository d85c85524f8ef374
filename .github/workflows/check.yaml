name: Check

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
  package:
    name: R ${{ matrix.r }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          # The slow tests start processes with a POSIX shell and read /proc, so only Linux has them.
          - { os: ubuntu-latest, r: "4.2", slow: true }
          - { os: ubuntu-latest, r: release, slow: true }
          - { os: ubuntu-latest, r: devel, slow: true }
          - { os: macos-latest, r: release, slow: false }
          - { os: windows-latest, r: release, slow: false }
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
      NOT_CRAN: ${{ matrix.slow }}
    steps:
      - uses: actions/checkout@v4

      - name: Install Rust
        run: rustup update stable --no-self-update && rustup default stable
        shell: bash

      - name: Add the Rust target that R links with
        if: runner.os == 'Windows'
        run: rustup target add x86_64-pc-windows-gnu

      - name: Install Ghostscript
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes ghostscript

      # R's cairo devices need its libraries.
      - name: Install XQuartz and Ghostscript
        if: runner.os == 'macOS'
        run: brew install --cask xquartz && brew install ghostscript

      - uses: r-lib/actions/setup-pandoc@v2

      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          use-public-rspm: true

      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::rcmdcheck
          needs: check

      - uses: r-lib/actions/check-r-package@v2
        with:
          args: '"--no-manual"'

  engine:
    name: The engine on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4

      - name: Install Rust
        run: rustup update stable --no-self-update && rustup default stable
        shell: bash

      - run: cargo test --release --locked --package gdiff-engine
