"""Files that a tool has left beside the entities. The engine loads them, and nobody wants to link to one."""

import re
from typing import Literal, NamedTuple

_KEEPING_FOLDER = (
    r"(?i)(?:^|/)(?:[._](?:trash(?:es|-\d+)?|backups?|bak|history|stversions|sync|dropbox\.cache)"
    r"|\$recycle\.bin|#recycle|logseq/(?:bak|version-files|\.recycle))(?=/)"
)
# Sync tools write the word in the user's language.
_CONFLICT = r"[ck]onfli[ck]?t|конфликт|конфлікт|冲突|衝突|競合|충돌"
# Syncthing; ownCloud; Dropbox, Nextcloud, Obsidian and Seafile; rclone; `git mergetool`.
_CONFLICT_COPY = (
    r"(.+?)(?:\.sync-conflict-\d{8}-\d{6}(?:-\w+)?|_conflict-\d{8}-\d{6}"
    rf"| \([^()/]*(?i:{_CONFLICT})[^()/]*\)(?: \(\d+\))?"
    r"|(?:\.md)?\.conflict\d*|_(?:BACKUP|BASE|LOCAL|REMOTE)_\d+)"
)
# iCloud, Google Drive, a file manager, OneDrive and an editor. These names mean little unless the original is there.
_NUMBERED_COPY = (
    r"(.+?)(?: \d{1,2}| ?\(\d{1,2}\)|(?: -)? [Cc]opy(?: \d+)?|-(?:DESKTOP|LAPTOP)-[A-Z0-9]+|\.(?:orig|bak|old))"
)


class Copy(NamedTuple):
    kind: Literal["in the trash", "conflict", "numbered"]
    # The folder that keeps it, or else the path of the entity that it is a copy of.
    origin: str


def copy_at(path: str) -> Copy | None:
    """`path` counts from the mem's root, and has no `.md`."""
    if folder := re.search(_KEEPING_FOLDER, path):
        return Copy("in the trash", path[: folder.end()])
    if conflict := re.fullmatch(_CONFLICT_COPY, path):
        return Copy("conflict", conflict[1])
    numbered = re.fullmatch(_NUMBERED_COPY, path)
    return Copy("numbered", numbered[1]) if numbered else None
