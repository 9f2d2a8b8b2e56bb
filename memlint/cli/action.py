"""The GitHub Action: one check, written as annotations, a job summary, outputs and perhaps SARIF.

`action.yml` runs this module, with each input in the environment.
"""

import os
import shlex
import sys
from collections.abc import Sequence
from typing import Any

import click

from memlint.cli.check import command as check
from memlint.cli.checking import Output, execute, report, show
from memlint.cli.commands import invoke
from memlint.cli.main import guarded
from memlint.cli.options import read_options
from memlint.cli.streams import say
from memlint.edit.writer import save
from memlint.errors import UsageError
from memlint.report.github import job_summary
from memlint.session.options import Options

# The share of the job summary that the changes to the knowledge may take.
_KNOWLEDGE_BYTES = 200_000


def main() -> int:
    # The same options as `memlint check`, read by the same parser.
    command = click.Command("check", params=check.params, callback=_check)
    return guarded(lambda: invoke(command, _arguments(), lambda kept: None))


def _arguments() -> list[str]:
    arguments = ["--format=github"]
    for option, variable in (("--fail-on", "INPUT_FAIL_ON"), ("--since", "INPUT_SINCE")):
        if value := os.environ.get(variable, "").strip():
            arguments.append(f"{option}={value}")
    return [*arguments, *_words("args"), "--", *_words("paths")]


def _words(name: str) -> list[str]:
    """An input split at white space outside quotes, with nothing expanded or run."""
    words = shlex.shlex(os.environ.get(f"INPUT_{name.upper()}", ""), posix=True)
    words.whitespace_split = True
    words.commenters = ""
    # On Windows a backslash is part of a path.
    words.escape = ""
    try:
        return list(words)
    except ValueError as error:
        raise UsageError(f"the input `{name}` cannot be split into words: {error}") from None


def _check(paths: Sequence[str], **values: Any) -> int:
    options, output = read_options(Options, values), read_options(Output, values)
    result = execute(paths, options, output)
    code = show(result, options, output)
    plain = report(result, options, color=False)
    if path := os.environ.get("INPUT_SARIF_FILE"):
        save(path, plain.render("sarif"))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        _append(path, job_summary(plain, _changed_knowledge(paths, options)))
    if path := os.environ.get("GITHUB_OUTPUT"):
        counts = {f"{severity}s": plain.counts[severity] for severity in ("error", "warning", "note")}
        _append(path, "".join(f"{name}={number}\n" for name, number in (counts | {"files": result.files}).items()))
    return code


def _changed_knowledge(paths: Sequence[str], options: Options) -> str:
    """What `memlint diff` says of the change, as markdown. The check has its verdict, so a failure here is no error."""
    if not options.since:
        return ""
    from memlint.report import knowledge
    from memlint.session.comparison import compare

    try:
        differences = compare(options.since, None, paths or [os.curdir], options).differences
    except UsageError as error:
        say(f"the job summary leaves out the changes to the knowledge: {error}")
        return ""
    return knowledge.markdown(differences, most_bytes=_KNOWLEDGE_BYTES)


def _append(path: str, text: str) -> None:
    """The runner's own files, which it shares among a step's commands."""
    try:
        with open(path, "ab") as file:
            file.write(text.encode())
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


if __name__ == "__main__":
    sys.exit(main())
