"""A user who acts at random, to find the faults that nobody scripted: `test-live --walk`.

user.py     picks and makes the next move
judge.py    says which states are right for a screen
looks.py    what the judge must know of an agent's screen; agents/ has a file for each
walker.py   waits for settled moments, and compares the badge with the judge's verdict
trace.py    records the agent's signals, to keep a wrong moment in tests/traces

A seed fixes the user's dice, not the agent's timing, so two walks with one seed can part ways.
"""
