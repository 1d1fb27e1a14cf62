"""Tells the user of a wait: `policy` decides when, `notifier` whether, and `delivery` how."""
