from support.played_desk import played  # noqa: F401
