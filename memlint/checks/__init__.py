"""The rules, as small functions that yield findings. `file` runs those that need one file, `inspector` the rest."""
