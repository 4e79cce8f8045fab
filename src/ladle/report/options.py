"""The options of a page."""

import msgspec


class ReportOptions(msgspec.Struct, frozen=True):
    """The arguments of `LDA.report`, so that a report can be written again as it was."""

    documents: bool = True
    by: str | None = None
    controls: list[str] | None = None
    cluster: str = "auto"
    language: str | None = None
    show: tuple[str, ...] = ()
