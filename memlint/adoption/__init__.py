"""Hiding the findings that were already there, so that a team can adopt memlint on a mem with faults."""
