"""Pure edits of users' config files, one module for each format. All other text stays as it is.

An editor has `install`, `remove` and `snippet`, from text to text. `remove` also gets the text from
before our first edit, or None if that is unknown.
"""
