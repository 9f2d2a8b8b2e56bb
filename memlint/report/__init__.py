"""Findings as text, with one module for each format."""
