#!/bin/sh
# The tmux entry: TPM or a run-shell line runs this. It is safe to run any number of times.

case $0 in
*/*) root=${0%/*} ;;
*) root=. ;;
esac
# TPM throws away a plugin's output, so a fault has to reach the user through tmux.
if ! fault=$("$root/scripts/claude-status" --load 2>&1); then
    line=$(printf %s "$fault" | tail -n 1 | tr -d '#%')
    # The fault may be that Python is missing, so tmux alone shows it. tmux 3.1 has no -d.
    tmux display-message -d 5000 "$line" 2>/dev/null || tmux display-message "$line" 2>/dev/null ||
        printf '%s\n' "$fault" >&2
fi
exit 0
