"""Talking to tmux, and the formats, hooks and keys that we put in it."""

# Our private options start with @_claude_, and any release may change them.
#
# On a pane:
#   agent               the agent's name, or `died` or `done` for a wait that a visit clears
#   sidebar             on the sidebar: its window's layout without it, and with it
#   remained            during a restart, the pane's own value of remain-on-exit
# On a window:
#   window, shade       the state that we last wrote, which tells one set by hand; a faded colour
#   title               its most urgent agent's title
# On a session:
#   elsewhere           the summary of the waits in other sessions
# On the server:
#   count_STATE         the numbers in the summary
#   glyph_STATE, window_badge, summary, tint, untint
#                       pieces of the formats
#   added               never set: it marks a badge that we inserted
#   hook, command, dash, resurrect, resurrect_save
#                       our command lines, quoted once, so that no hook holds a path
#   wiring_checksum     the code that wired the server
#   signature, wired    a format over all that the wiring depends on; its value at that time
#   views, seen         each session's window and viewers; the last visits
#   attached, clears    that a client has attached; whether a visit clears `done`
#   trail               the agents' panes that were visited, for `last`
#   recorded, exited    the server's name in the record for restore; panes whose shell ended
#   locked, resurrected that we delay the server's exit; that tmux-resurrect has run
#   tracker_gone        that the next window switch must start a tracker
#   message_ID          on tmux 3.2, a message until it is shown
#   old, new, display_time
#                       scratch values within one call
