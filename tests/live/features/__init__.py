"""Scenarios for our other commands. Register them with `live.scenario`; every module is found."""
