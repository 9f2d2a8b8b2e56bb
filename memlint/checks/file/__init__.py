"""The checks that need only one file. `summarize` runs them."""
