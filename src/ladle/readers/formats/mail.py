"""Mail: a message's subject and its own words, without what it quotes."""

import email
import email.policy
import email.utils
import mailbox
import re
from contextlib import closing, suppress
from email.message import EmailMessage, Message
from typing import Any

from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, File, Findings
from ladle.readers.decoding import USUAL_ENCODINGS, detect_encoding
from ladle.readers.formats.markup import html_text
from ladle.text.cells import well_formed

SUFFIXES = (".eml", ".emlx")
LONGEST_HEADERS = 1 << 15  # bytes that are examined
_HEADER_BLOCK = re.compile(rb"(?:From [^\n]*\n)?((?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)++)")
_USUAL_HEADER = re.compile(
    rb"^(?:to|subject|date|message-id|received|newsgroups|lines):", re.IGNORECASE | re.MULTILINE
)
_ANSWERING = re.compile(
    r"^(?:\s*(?:re|fwd?|aw|wg|sv|回复|答复|转发)\s*[:\uff1a])+\s*", re.IGNORECASE
)
# After any of these, the rest is an earlier message or a signature.
_REST_IS_QUOTED = re.compile(
    r"^(?:-- $|[ \t]*-{2,} ?(?:original message|ursprüngliche nachricht|message d'origine"
    r"|mensaje original|原始邮件|原始郵件) ?-{2,}"
    r"|(?:from|von|de|发件人|寄件者) ?[:\uff1a].*\n"
    r"(?:sent|date|to|subject|gesendet|datum|envoyé|enviado|fecha|发送时间|寄件日期|日期|收件人)"
    r"[\w ]{0,4}[:\uff1a])",
    re.IGNORECASE | re.MULTILINE,
)
_WHO_WROTE = re.compile(
    r"^(?:(?:On|Am|Le|El|In article|在) .{0,200}\n?)?.{0,200}"
    r"(?:wrote|writes|schrieb.{0,80}|a écrit|escribió|写道|寫道) ?[:\uff1a]\s*(?=^[ \t|]*>|\Z)",
    re.MULTILINE,
)
_DELETED = re.compile(rb"^X-Mozilla-Status: [0-9a-f]{3}[89a-f]", re.IGNORECASE | re.MULTILINE)
_EMLX_LENGTH = re.compile(rb"(\d{1,10}) *\n")  # Apple Mail puts it before a message
_QUOTED_LINE = re.compile(r"^[ \t|]*>.*\n?", re.MULTILINE)


def format_of(start: bytes) -> str | None:
    """Recognise mail by a first block of headers that has one sender."""
    found = _HEADER_BLOCK.match(start.removeprefix(b"\xef\xbb\xbf"))
    if not found or len(re.findall(rb"(?im)^from:", found[1])) != 1:
        return None
    if len(_USUAL_HEADER.findall(found[1])) < 2:
        return None
    return "mbox" if start.startswith(b"From ") else "mail"


def format_in_folder(file: File) -> str | None:
    """Recognise a message, or a mailbox, which mail programs keep under a name with no suffix."""
    with file.path.open("rb") as opened:
        return "mail" if file.suffix in SUFFIXES else format_of(opened.read(LONGEST_HEADERS))


def read_message(file: File, findings: Findings) -> Document:
    source = file.path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    if length := _EMLX_LENGTH.match(source):
        source = source[length.end() :][: int(length[1])]
    return _document(source, file.name, findings)


def read_mbox(file: File, options: ReadOptions, findings: Findings) -> Documents:
    n_deleted = 0  # Thunderbird keeps them until the folder is compacted
    with closing(mailbox.mbox(file.path, create=False)) as box:
        for number, key in enumerate(box.keys(), 1):
            # The format marks a line of a body that starts as a message does.
            source = box.get_bytes(key).replace(b"\n>From ", b"\nFrom ")
            if _DELETED.search(source, 0, 500):
                n_deleted += 1
                continue
            yield _document(
                source, say("{name}, message {number}", name=file.name, number=number), findings
            )
    if n_deleted:
        findings.notes.append(
            say("{name}: left out {n:,} deleted messages", name=file.name, n=n_deleted)
        )


def _document(source: bytes, name: str, findings: Findings) -> Document:
    message = email.message_from_bytes(source, policy=email.policy.default)
    subject = _ANSWERING.sub("", _header(message, "subject"))
    date = _header(message, "date")
    with suppress(ValueError):
        date = email.utils.parsedate_to_datetime(date).replace(tzinfo=None).isoformat(" ")
    fields = {"sender": _header(message, "from"), "to": _header(message, "to"), "date": date}
    try:
        body = _own_words(_body(message))
    except LookupError as error:
        findings.notes.append(
            say("{name}: only the subject is read, since it has an {error}", name=name, error=error)
        )
        body = ""
    return Document(well_formed(f"{subject}\n{body}".strip()), None, fields)


def _header(message: Message, name: str) -> str:
    raw = next((str(value) for key, value in message.raw_items() if key.lower() == name), "")
    if not raw.isascii():  # it was sent as bare bytes, which name no encoding
        charset = next(filter(None, message.get_charsets()), None)
        with suppress(LookupError):
            return " ".join(_decoded(raw.encode(errors="surrogateescape"), charset).split())
    try:
        return well_formed(" ".join(str(message.get(name, "")).split()))
    except Exception:  # the parser raises many kinds of error for a damaged header
        return ""


def _decoded(content: bytes, charset: str | None) -> str:
    if charset in (None, "us-ascii"):
        charset = None if content.isascii() else detect_encoding(content, USUAL_ENCODINGS)[0]
    # Mail that says GB2312 is nearly always in the larger GBK.
    return content.decode("gb18030" if charset == "gb2312" else charset or "utf-8", "replace")


def _body(part: EmailMessage) -> str:
    """Return all the text that a mail program shows. A picture can stand between two parts."""
    if part.is_attachment():
        return ""
    if part.get_content_maintype() == "multipart":
        inner: list[Any] = list(part.iter_parts())
        if part.get_content_subtype() != "alternative":
            return "\n".join(filter(None, map(_body, inner)))
        inner.sort(key=lambda each: each.get_content_type() != "text/plain")
        return next(filter(str.strip, map(_body, inner)), "")
    if part.get_content_type() not in ("text/plain", "text/html") or part.get_filename():
        return ""
    if encoding := part.get("content-transfer-encoding"):  # a space after it would hide it
        part.replace_header("content-transfer-encoding", encoding.strip())
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    text, is_html = (
        _decoded(content, part.get_content_charset()),
        part.get_content_subtype() == "html",
    )
    return html_text(text, ("blockquote",)) if is_html else text.replace("\r\n", "\n")


def _own_words(body: str) -> str:
    return _QUOTED_LINE.sub("", _WHO_WROTE.sub("", _REST_IS_QUOTED.split(body, 1)[0]))
