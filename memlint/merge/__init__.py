"""The three-way merge, and what two versions of a file say differently. It reads no file and never runs git."""
