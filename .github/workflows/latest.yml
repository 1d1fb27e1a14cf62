name: Newest agents and libraries

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    outputs:
      agents: ${{ steps.list.outputs.agents }}
      walkers: ${{ steps.list.outputs.walkers }}
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
      - id: list
        shell: bash
        run: |
          names() { scripts/test-live --latest --list "$@" | cut -d: -f1 | jq -Rnc '[inputs]'; }
          agents=$(names)
          walkers=$(names --walk 1)
          printf '%s\n' "agents=$agents" "walkers=$walkers" >>"$GITHUB_OUTPUT"

  live:
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        agent: ${{ fromJSON(needs.list.outputs.agents) }}
    env:
      AGENT: ${{ matrix.agent }}
    steps:
      # These are programs that nobody here has looked at, so they get no token.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: sudo apt-get update && sudo apt-get install -y tmux bubblewrap
      - name: Allow the namespace that keeps the agents off the network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Play the scenarios, and report the flags in --help that we do not know
        run: scripts/test-live "$AGENT" --latest --jobs 2
      - if: ${{ !cancelled() && contains(fromJSON(needs.list.outputs.walkers), matrix.agent) }}
        run: >-
          scripts/test-live "$AGENT" --latest --jobs 2 --walk 400
          --seed "$((GITHUB_RUN_NUMBER * 10 + 10000))" --traces "$RUNNER_TEMP/walk"
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: walk-${{ matrix.agent }}
          path: ${{ runner.temp }}/walk
          if-no-files-found: ignore

  libraries:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      PYTHON: "3.13"
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - run: sudo apt-get update && sudo apt-get install -y tmux zsh fish busybox vim
      - name: Install the newest release of each library, also past our range
        run: |
          scripts/dev-env true
          sed -n 's/^ *"\([a-z-]*\)>=.*/\1/p' pyproject.toml |
            uv pip install --no-config --upgrade --python ".venv/dev-$PYTHON" --requirements -
      # If only the test of the ranges fails, the range that it names can be widened.
      - run: scripts/test tests
