"""What to do about a link or a row whose target is missing."""

import posixpath
import re
from typing import TYPE_CHECKING

from memlint.checks.graph.context import Context
from memlint.checks.graph.targets import Meant, Remedy, retarget
from memlint.checks.renaming import rename_command
from memlint.checks.wording import grant_advice, to_type
from memlint.core.findings import Span, quote
from memlint.entity import ids
from memlint.entity.model import Link, Row
from memlint.entity.tree import Tree
from memlint.graph.relinking import respelt

if TYPE_CHECKING:
    from memlint.history.renames import Fate

# No file has a longer path.
_LONGEST_NAME = 4096
_COMMIT_DIGITS = 10
_ATTACHMENT = r"(?i).+\.(?:png|jpe?g|gif|svg|webp|avif|bmp|pdf|mp[34]|m4a|mov|wav|webm|csv|xlsx|docx|zip|canvas)"


def for_missing_target(tree: Tree, links: list[Link], rows: list[Row], context: Context, otherwise: str) -> Remedy:
    """All of the links and rows name one target. `otherwise` is the help where nothing is known of it."""
    link_spans, row_spans = [link.span for link in links], [row.link_span for row in rows]
    target = links[0].target if links else rows[0].target
    link = tree.source([*link_spans, *row_spans][0])
    text = link[2:-2]
    if "[[" in text or not link.endswith("]]"):
        return Remedy("close the first `[[`, or put it in backticks: the engine reads on to the next `]]`")
    if not ids.undecorated(text):
        return Remedy("name an entity in the link: the engine has no links to a heading of the same file")
    if target in context.graph.blank:
        file = quote(f"{ids.path_of(target)}.md", 200)
        return Remedy(f"{file} is there but empty: restore its text, for instance from git, or write it anew")
    if links and not rows and re.fullmatch(_ATTACHMENT, ids.undecorated(text)):
        return _attachment(tree, link_spans, context)
    if len(target) > _LONGEST_NAME:
        return Remedy(otherwise)
    fate = context.fate(target, context.node.mem)
    if fate and fate.new_id:
        return _follow(tree, link_spans, row_spans, (target, fate.new_id), context)
    meant = context.names.meant(context.node, text)
    if fate and not (meant and meant.evidence == "spelling"):
        # The author meant the entity that is gone, and none whose name is merely like it.
        otherwise = f"{_restoring(fate)}, or else {otherwise}"
        meant = Meant(fate.heir, "likeness") if fate.heir and context.names.may_link(context.node, fate.heir) else None
    return retarget(tree, meant, link_spans, row_spans, otherwise) if meant else Remedy(otherwise)


def what_became_of(target: str, context: Context) -> str:
    """A clause for the message, or nothing if git does not know."""
    fate = context.fate(target, context.node.mem) if len(target) <= _LONGEST_NAME else None
    if not fate:
        return ""
    if fate.new_id:
        return f"; it was renamed to {quote(fate.new_id, 200)}"
    when = f"in commit {fate.commit[:_COMMIT_DIGITS]}" if fate.commit else "since the last commit"
    return f"; it was deleted {when}"


def _restoring(fate: "Fate") -> str:
    return f"restore its file from `{fate.commit[:_COMMIT_DIGITS]}~`" if fate.commit else "restore its file from git"


def _follow(tree: Tree, links: list[Span], row_links: list[Span], renamed: tuple[str, str], context: Context) -> Remedy:
    """Point links and rows at the name that git says their target has now."""
    old_id, new_id = renamed
    if not context.graph.is_granted(context.node, new_id):
        return Remedy(f"to follow it to its new mem, {grant_advice(tree.mem, ids.mem_of(new_id))}")
    if not context.names.may_link(context.node, new_id):
        return Remedy(f"no row can point at its new name, so run {rename_command('entity', new_id, old_id)}")
    edits = [(span, respelt(tree, span, new_id, is_prose=True)) for span in links]
    edits += [(span, respelt(tree, span, new_id, is_prose=False)) for span in row_links]
    fix = tree.fix(f"follow the rename to `{ids.link_to(new_id, tree.mem)}`", *edits, safe=True)
    return Remedy(f"change it to {to_type(edits[0][1])}", fix._replace(renamed=(renamed,)))


def _attachment(tree: Tree, spans: list[Span], context: Context) -> Remedy:
    """A wiki link names only entities, so a picture or a document needs markdown's own syntax."""
    from urllib.parse import quote as as_url

    name = ids.undecorated(tree.source(spans[0])[2:-2])
    folder = posixpath.dirname(context.node.path)
    paths = [posixpath.normpath(posixpath.join(folder, name)), name]
    found = next((path for path in paths if _is_file(path, context)), None)
    url = posixpath.relpath(found, folder or ".") if found else name
    edits = []
    for span in spans:
        text = tree.source(span)[2:-2]
        label = text.partition("|")[2] or ("" if tree.text[span[0] - 1] == "!" else name)
        anchor = text.partition("|")[0][len(ids.unlabelled(text)) :]
        edits.append((span, f"[{label}]({as_url(url)}{anchor})"))
    first = "!" * (tree.text[spans[0][0] - 1] == "!") + edits[0][1]
    fix = tree.fix("write it as a markdown link", *edits)
    help = f"a wiki link can name only an entity, so write {to_type(first)}"
    return Remedy(help, fix) if found else Remedy(f"{help}, with the file's path from this folder", None, (fix,))


def _is_file(path: str, context: Context) -> bool:
    return not path.startswith(("/", "../")) and context.has_file(context.node.mem, path)
