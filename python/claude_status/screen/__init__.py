"""The one reading of an agent's screen. It does no I/O, and knows an agent only by its spec."""
