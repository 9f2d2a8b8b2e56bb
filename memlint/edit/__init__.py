"""Changing files: change sets, the fixer and its proof, and the writer."""
