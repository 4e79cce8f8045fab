"""Which files a folder holds, and what kind of input each of them is."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePosixPath

from ladle.locales import say
from ladle.readers.common import Findings
from ladle.readers.formats import mail, prose, tweets
from ladle.readers.formats.registry import BY_SUFFIX, TABLES
from ladle.readers.manifest import results_among
from ladle.text.cells import well_formed

_SYSTEM_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "$recycle.bin", "icon\r", "_success")
_MAIL_SERVER_FILES = ("dovecot-", "dovecot.", "maildirfolder", "maildirsize", "table_of_contents")
_IN_MAILDIR = re.compile(r"(?:^|/)(?:cur|new)/\d{9,}[._][^/]+$")


def is_hidden(name: str) -> bool:
    return (
        name.startswith((".", "~$", *_MAIL_SERVER_FILES)) and name not in (".", "..")
    ) or name.lower() in _SYSTEM_NAMES


def walk(folder: Path, findings: Findings) -> Iterator[tuple[str, Path]]:
    seen = {folder.resolve()}

    def refused(error: OSError) -> None:
        findings.skip(
            well_formed(str(error.filename)),
            say("it can't be listed: {cause}", cause=error.strerror),
        )

    for parent, folders, names in os.walk(folder, onerror=refused, followlinks=True):
        for name in sorted(folders):
            folders.remove(name)
            if is_hidden(name):
                continue
            if (real := Path(parent, name).resolve()) in seen:
                findings.skip(
                    well_formed(str(Path(parent, name))), say("a link to a folder already read")
                )
            else:
                seen.add(real)
                folders.append(name)
        for path in (Path(parent, name) for name in names if not is_hidden(name)):
            inside = well_formed(path.relative_to(folder).as_posix())
            if path.is_file() and os.access(path, os.R_OK):
                yield inside, path
            else:
                findings.skip(inside, say("not a file that can be opened"))


def _kind(inside: str) -> str | None:
    suffix = PurePosixPath(inside.lower().removesuffix(".gz")).suffix
    if suffix in ("", ".txt", ".text", *mail.SUFFIXES, *prose.SUFFIXES) or _IN_MAILDIR.search(
        inside
    ):
        return "document"
    if not any(map(str.isalpha, suffix)):
        return "document"
    return "table" if BY_SUFFIX.get(suffix) in TABLES else None


def kinds_of(files: Collection[str]) -> dict[str, str | None]:
    if any(
        map(tweets.POSTS.search, files)
    ):  # the rest of Twitter's archive is settings and a viewer
        return {inside: "table" if tweets.POSTS.search(inside) else None for inside in files}
    kinds = {inside: _kind(inside) for inside in files}
    for inside in files:  # as Thunderbird and Apple Mail keep mailboxes
        if f"{inside}.msf" in files or PurePosixPath(inside).name == "mbox":
            kinds[inside] = "mailbox"
    if "mailbox" in kinds.values():
        return {inside: "table" if kind == "mailbox" else None for inside, kind in kinds.items()}
    xml = [inside for inside in files if inside.lower().removesuffix(".gz").endswith(prose.XML)]
    # If there are as many other files, the XML files only describe them.
    if len(xml) > sum(kind is not None for kind in kinds.values()):
        return dict.fromkeys(kinds) | dict.fromkeys(xml, "document")
    return kinds


def without_results(files: dict[str, Path], findings: Findings) -> dict[str, Path]:
    folders: dict[str, dict[str, str]] = {}
    for inside in files:
        folder, _, name = inside.rpartition("/")
        folders.setdefault(folder, {})[name] = inside
    kept = dict(files)
    for members in folders.values():
        place = files[next(iter(members.values()))].parent
        for name in sorted(results_among(members, place)):
            del kept[members[name]]
            findings.skip(
                members[name], say("one of Ladle's own results; name the file to read it")
            )
    return kept
