"""The rules, as small functions that yield findings, and what they share."""
