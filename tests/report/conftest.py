import pytest


@pytest.fixture
def show(browser, tmp_path):
    """Opens a model's report in a new tab, and afterwards fails on any error or other request."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(10_000)
    context.on("console", lambda message: message.type == "error" and faults.append(message.text))
    context.on("weberror", lambda error: faults.append(error.error))
    context.on(
        "request",
        lambda request: request.url.startswith(("file:", "blob:")) or faults.append(request.url),
    )

    def open_report(lda, **options):
        lda.report(tmp_path / "report.html", **options)
        page = context.new_page()
        page.goto((tmp_path / "report.html").as_uri())
        return page

    yield open_report
    context.close()
    assert not faults
