"""A user who answers an agent at random, through our views and `send`: `test-live --answers`.

manners.py   what the walk must know of each agent: its tools, its settings and its limits
setups.py    draws the circumstances: the pane's size, vim mode, copy mode, a draft
texts.py     draws prompts and typed answers
trials.py    the actions on a prompt box or a turn: how each is staged, given and judged
dialogs.py   the same for permissions, questions and plans
pane.py      the user's own hands at the agent's pane, which stage each action
routes.py    `send`, and what the routes share; by_dashboard.py and by_page.py work the views
received.py  what the mock API has got
walker.py    draws the steps, and compares each report with what arrived

Only the API and the disk judge an action. The badge merely tells the walk when to go on.
"""
