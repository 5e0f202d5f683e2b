# Only the Linux commands have been run, on Debian 12 and outside GitHub. Windows and macOS never have.
name: Checks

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
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: debian:12
      # The windowed Blender runs in a sandbox without a network, which needs namespaces.
      options: --privileged
    strategy:
      fail-fast: false
      matrix:
        stages: [lint types demo tests, sweeps, engines, windowed, blender42, blender52, matrix]
    steps:
      - name: Install git, without which the checkout is no clone
        run: apt-get update -q && apt-get install -y -q --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory '*'
      - run: .ci/run install ${{ matrix.stages }}

  desktop:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: .ci/run demo tests
        shell: bash
