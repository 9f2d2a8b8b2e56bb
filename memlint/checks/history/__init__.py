"""Rules that see a file beside the versions of it that git holds."""
