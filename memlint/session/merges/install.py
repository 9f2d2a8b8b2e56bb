"""`memlint merge --install`: have git call the driver for a repository's mems."""

import os
import re

from memlint.core.paths import relative, repository_root
from memlint.edit.writer import save
from memlint.errors import UsageError
from memlint.session.jobs import find_jobs
from memlint.sources.disk import Disk, resolve
from memlint.sources.folder import Folder
from memlint.sources.git import git

# If memlint is missing or dies, git would take our side for the conflicted file, with no markers to show it.
# So unless memlint has merged the file or marked its clashes, the shell runs git's own merge.
_DRIVER = (
    "memlint merge --marker-size %L -- %O %A %B %P || "
    "{ test $? = 1 && grep -q '^<\\{%L\\} ours' %A && exit 1; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1; }"
)
_ENGINE_FILES = ("**/.memstead/**/*.json", "**/.memstead/**/*.jsonl")


def install_driver() -> list[str]:
    """Returns what to tell the user."""
    top = repository_root(resolve(os.curdir))
    if not top:
        raise UsageError("--install needs a git repository, and the current folder is not in one")
    mems = [mem for job in find_jobs([top], Disk()) for mem in job.workspace.mems if not mem.read_only]
    folders = {
        mem.source.root for mem in mems if isinstance(mem.source, Folder) and repository_root(mem.source.root) == top
    }
    if not folders:
        raise UsageError("this repository holds no folder of a mem that loads; `memlint check` says more")
    patterns = [*(_entities_below(relative(folder, top)) for folder in sorted(folders)), *_ENGINE_FILES]
    added = _add_attributes(os.path.join(top, ".gitattributes"), [f"{pattern} merge=memlint" for pattern in patterns])
    for key, value in (("name", "memlint's merge of Memstead mems"), ("driver", _DRIVER)):
        git(["config", "--local", "--replace-all", f"merge.memlint.{key}", value], top, own_repository=True)
    return [
        "Added the mems to .gitattributes. Commit that file." if added else ".gitattributes names the mems already.",
        "git now merges them with memlint in this clone. Each other clone needs `memlint merge --install` once.",
    ]


def _entities_below(folder: str) -> str:
    if folder == os.curdir:
        return "*.md"
    # A pattern ends at white space, and `?` stands for any one character.
    return "/" + re.sub(r"\s", "?", re.sub(r"[\\*?\[]", r"\\\g<0>", folder)) + "/**/*.md"


def _add_attributes(path: str, lines: list[str]) -> bool:
    """Append the lines that the file lacks. False if it has them all."""
    if os.path.islink(path):
        raise UsageError(".gitattributes is a symlink, which git does not follow; make it a file")
    try:
        text = Disk().read(path).decode()
    except FileNotFoundError:
        text = ""
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read .gitattributes: {error}") from None
    present = {" ".join(line.split()) for line in text.splitlines()}
    missing = [line for line in lines if line not in present]
    if missing:
        line_end = "\r\n" if "\r\n" in text else "\n"
        opening = line_end if text and not text.endswith("\n") else ""
        save(path, text + opening + "".join(line + line_end for line in missing))
    return bool(missing)
