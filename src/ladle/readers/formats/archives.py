"""Unpacks gzip and zip files into a scratch folder, within a limit."""

import gzip
import shutil
import struct
import zipfile
import zlib
from pathlib import Path

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.common import UnreadableError
from ladle.readers.decoding import detect_encoding

# Text packs to a third or a tenth of its size.
_ALWAYS_ALLOWED = 1 << 28  # bytes, whatever the archive's own size
_MOST_GROWTH = 100  # times its size; text never packs so well, but a zip bomb does
MAX_MEMBERS = 2_000_000
_UTF8_NAME = 0x800  # a flag of a zip file's member
_UNICODE_PATH = 0x7075  # an extra field of one
# Those that Windows uses for names, which are too short to choose among more.
_NAME_ENCODINGS = ("ascii", "utf-8", "gb18030", "big5", "cp932", "cp949", "cp850", "cp866")


def _limit(path: Path) -> int:
    return max(_ALWAYS_ALLOWED, _MOST_GROWTH * path.stat().st_size)


def _too_large(path: Path, name: str) -> LadleError:
    return LadleError(
        "{name} unpacks to more than {limit:,.0f} MB, the limit for an archive of its "
        "size. If you trust it, unpack it yourself and give Ladle what is inside.",
        name=name,
        limit=_limit(path) / 1000000.0,
    )


def check_unpacked_size(path: Path, name: str) -> None:
    """Refuse a file that is a zip archive inside, as workbooks are, and unpacks too large."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return  # its own reader will say what is wrong
    if sum(member.file_size for member in members) > _limit(path) or len(members) > MAX_MEMBERS:
        raise _too_large(path, name)


def unpack_gzip(path: Path, name: str, target: Path) -> None:
    limit = _limit(path)
    try:
        with gzip.open(path) as packed, target.open("wb") as unpacked:
            while chunk := packed.read(1 << 22):
                if unpacked.tell() + len(chunk) > limit:
                    raise _too_large(path, name)
                unpacked.write(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise UnreadableError(
            name, say("is a damaged or incomplete gzip file: {error}", error=error)
        ) from None


def _name_bytes(member: zipfile.ZipInfo) -> bytes:
    return member.orig_filename.encode("cp437")


def _unicode_name(member: zipfile.ZipInfo) -> str | None:
    if member.flag_bits & _UTF8_NAME:
        return member.filename
    extra = member.extra
    while len(extra) >= 4:
        kind, size = struct.unpack("<HH", extra[:4])
        # The field has the checksum of the name that it stands for, in case that was changed.
        if kind == _UNICODE_PATH and extra[5:9] == struct.pack(
            "<L", zlib.crc32(_name_bytes(member))
        ):
            return extra[9 : 4 + size].decode(errors="replace")
        extra = extra[4 + size :]
    return None


def unpack_zip(path: Path, name: str, folder: Path) -> dict[str, Path]:
    """Unpack, and return each member's name and place. A name is never used as a path."""
    check_unpacked_size(path, name)
    found = {}
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            # Windows writes names in the system's encoding, and doesn't say which.
            unmarked = [_name_bytes(m) for m in members if _unicode_name(m) is None]
            encoding = detect_encoding(b"\n".join(unmarked), _NAME_ENCODINGS)[0] or "cp850"
            for number, member in enumerate(members):
                inner = _unicode_name(member) or _name_bytes(member).decode(encoding, "replace")
                inner = inner.replace("\\", "/")
                if inner in found:
                    raise LadleError(
                        "{name} holds two files named {inner}. Unpack it yourself.",
                        name=name,
                        inner=inner,
                    )
                found[inner] = folder / str(number)
                with archive.open(member) as packed, found[inner].open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except (zipfile.BadZipFile, EOFError, zlib.error, RuntimeError, UnicodeError) as error:
        raise UnreadableError(
            name, say("is a damaged or protected zip file: {error}", error=error)
        ) from None
    return found
