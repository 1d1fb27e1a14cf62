#!/bin/sh
# The tmux entry: TPM or a run-shell line runs this. It is safe to run any number of times.

case $0 in
*/*) root=${0%/*} ;;
*) root=. ;;
esac
# TPM throws away a plugin's output, so a fault has to reach the user through tmux.
if ! fault=$("$root/scripts/claude-status" --load 2>&1); then
    tmux display-message "$(printf %s "$fault" | tail -n 1 | tr -d '#%')" 2>/dev/null ||
        printf '%s\n' "$fault" >&2
fi
exit 0
