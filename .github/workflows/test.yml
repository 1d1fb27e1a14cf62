name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  versions:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { tmux: "3.1", python: "3.9" }
          - { tmux: "3.2a", python: "3.10" }
          - { tmux: "3.3a", python: "3.13" }
          - { tmux: "3.6a", python: "3.13" }
    env:
      PYTHON: ${{ matrix.python }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - uses: mamba-org/setup-micromamba@v2
      - run: sudo apt-get update && sudo apt-get install -y zsh fish busybox vim openssh-server
      - name: Install tmux
        run: |
          micromamba create -y -p "$RUNNER_TEMP/tmux" -c conda-forge "tmux=${{ matrix.tmux }}"
          echo "$RUNNER_TEMP/tmux/bin" >>"$GITHUB_PATH"
      - run: scripts/test

  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    env:
      PYTHON: /usr/bin/python3
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - run: brew install tmux fish
      - run: scripts/test
