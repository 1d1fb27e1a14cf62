from support.reused import *  # noqa: F403
