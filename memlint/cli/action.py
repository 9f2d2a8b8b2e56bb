"""The GitHub Action: one check, written as annotations, a job summary, outputs and perhaps SARIF.

`action.yml` runs this module, with each input in the environment.
"""

import os
import shlex
import sys

import click

from memlint.cli.check import Options, execute, report, show
from memlint.cli.check import command as check
from memlint.cli.commands import invoke
from memlint.cli.main import guarded
from memlint.edit.writer import save
from memlint.errors import UsageError
from memlint.report.github import job_summary


def main() -> int:
    # The same options as `memlint check`, read by the same parser.
    command = click.Command("check", params=check.params, callback=lambda **options: _check(Options(**options)))
    return guarded(lambda: invoke(command, _arguments(), lambda kept: None))


def _arguments() -> list[str]:
    arguments = ["--format=github"]
    for option, variable in (("--fail-on", "INPUT_FAIL_ON"), ("--since", "INPUT_SINCE")):
        if value := os.environ.get(variable, "").strip():
            arguments.append(f"{option}={value}")
    return [*arguments, *_words("args"), "--", *_words("paths")]


def _words(name: str) -> list[str]:
    """An input split as a shell would split it, with nothing expanded or run."""
    try:
        return shlex.split(os.environ.get(f"INPUT_{name.upper()}", ""))
    except ValueError as error:
        raise UsageError(f"the input `{name}` cannot be split into words: {error}") from None


def _check(options: Options) -> int:
    result = execute(options)
    code = show(options, result)
    plain = report(options._replace(color="never"), result, None)
    if path := os.environ.get("INPUT_SARIF_FILE"):
        save(path, plain.render("sarif"))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        save(path, job_summary(plain), append=True)
    if path := os.environ.get("GITHUB_OUTPUT"):
        counts = {f"{severity}s": plain.counts[severity] for severity in ("error", "warning", "note")}
        save(
            path,
            "".join(f"{name}={number}\n" for name, number in (counts | {"files": result.files}).items()),
            append=True,
        )
    return code


if __name__ == "__main__":
    sys.exit(main())
