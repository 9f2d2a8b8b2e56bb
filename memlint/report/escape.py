"""Keeps a user's text from acting on whatever shows it: a terminal, or a CI runner that reads the log."""

import os
import re


def without_commands(text: str) -> str:
    """Lines that GitHub's runner will not obey. It looks for `::` at the start of a line and for `##[` anywhere."""
    return re.sub(r"(?m)^([^\S\n]*):(?=:)", r"\1\\:", text).replace("##[", "##\\[")


def for_log(text: str) -> str:
    """Lines for people to read, which stay exact unless GitHub's runner reads them too."""
    return without_commands(text) if os.environ.get("GITHUB_ACTIONS") else text


def shielded(patch: str) -> str:
    """A patch must stay exact, so GitHub's runner is told to obey nothing in it. git skips the lines that say so."""
    if not os.environ.get("GITHUB_ACTIONS") or ("::" not in patch and "##[" not in patch):
        return patch
    token = os.urandom(16).hex()
    return f"::stop-commands::{token}\n{patch}::{token}::\n"
