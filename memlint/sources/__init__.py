"""Listing and reading files, wherever a mem is stored. Nothing here knows what the files mean."""
