"""Brings agents back: the record of conversations, and `restore`, `attach` and `restart`.

`record/` and `restart/queue.py` run in the tracker. The rest runs in commands.
"""
