"""Mail: a message's subject and its own words, without what it quotes."""

import email
import email.policy
import email.utils
import mailbox
import re
from contextlib import closing, suppress
from email.message import EmailMessage, Message

from ladle.locales import say
from ladle.options.reading import ReadOptions
from ladle.readers.common import Document, Documents, File, Findings
from ladle.readers.formats.markup import html_text
from ladle.text.cells import well_formed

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
    r"(?:sent|gesendet|envoyé|enviado|发送时间|寄件日期))",
    re.IGNORECASE | re.MULTILINE,
)
_WHO_WROTE = re.compile(
    r"^(?:(?:On|Am|Le|El|In article|在) .{0,200}\n?)?.{0,200}"
    r"(?:wrote|writes|schrieb.{0,80}|a écrit|escribió|写道|寫道) ?[:\uff1a]\s*(?=^[ \t|]*>|\Z)",
    re.MULTILINE,
)
_QUOTED_LINE = re.compile(r"^[ \t|]*>.*\n?", re.MULTILINE)


def format_of(start: bytes) -> str | None:
    """Recognise mail by a first block of headers that has one sender."""
    found = _HEADER_BLOCK.match(start.removeprefix(b"\xef\xbb\xbf"))
    if not found or len(re.findall(rb"(?im)^from:", found[1])) != 1:
        return None
    if len(_USUAL_HEADER.findall(found[1])) < 2:
        return None
    return "mbox" if start.startswith(b"From ") else "mail"


def is_message(file: File) -> bool:
    with file.path.open("rb") as opened:
        return file.suffix == ".eml" or format_of(opened.read(LONGEST_HEADERS)) == "mail"


def read_message(file: File, findings: Findings) -> Document:
    return _document(file.path.read_bytes().removeprefix(b"\xef\xbb\xbf"), file.name, findings)


def read_mbox(file: File, options: ReadOptions, findings: Findings) -> Documents:
    with closing(mailbox.mbox(file.path, create=False)) as box:
        for number, key in enumerate(box.keys(), 1):
            # The format marks a line of a body that starts as a message does.
            source = box.get_bytes(key).replace(b"\n>From ", b"\nFrom ")
            yield _document(
                source, say("{name}, message {number}", name=file.name, number=number), findings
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
    try:
        return well_formed(" ".join(str(message.get(name, "")).split()))
    except Exception:  # the parser raises many kinds of error for a damaged header
        return ""


def _body(message: EmailMessage) -> str:
    if (part := message.get_body(("plain", "html"))) is None:
        return ""
    if encoding := part.get("content-transfer-encoding"):  # a space after it would hide it
        part.replace_header("content-transfer-encoding", encoding.strip())
    content, charset = part.get_payload(decode=True), part.get_content_charset("utf-8")
    assert isinstance(content, bytes)
    # Mail that says GB2312 is nearly always in the larger GBK.
    text = content.decode("gb18030" if charset == "gb2312" else charset, "replace")
    is_html = part.get_content_subtype() == "html"
    return html_text(text, ("blockquote",)) if is_html else text.replace("\r\n", "\n")


def _own_words(body: str) -> str:
    return _QUOTED_LINE.sub("", _WHO_WROTE.sub("", _REST_IS_QUOTED.split(body, 1)[0]))
