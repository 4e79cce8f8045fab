import queue
from contextlib import nullcontext

import pytest
import samples

import ladle
from ladle import activity
from ladle.cli.commands import app


def test_a_lasting_activity_gets_lines_with_its_count(monkeypatch):
    monkeypatch.setattr(activity, "FIRST_LINE_SECONDS", 0.01)
    monkeypatch.setattr(activity, "LINE_SECONDS", 0.01)
    lines = queue.SimpleQueue()
    with activity.in_lines(lines.put), activity.activity("Writing", "rows", 5000):
        activity.advance(1200, "rows")
        with activity.activity("Inside", "words"):
            activity.advance(7, "words")
        said = (lines.get(timeout=60) for _ in range(1000))
        assert any(line.startswith("Writing: 1,200 of 5,000 rows, ") for line in said)


@pytest.fixture
def shown(monkeypatch):
    """Every activity, however short, that would be told of in a log."""
    listed = []

    def in_lines(_):
        return activity.shown_by(lambda current: nullcontext(listed.append(current)))

    monkeypatch.setattr("ladle.cli.printing.in_lines", in_lines)
    monkeypatch.setattr(activity, "in_lines", in_lines)
    return listed


def test_every_stage_of_training_is_shown_unless_quiet(shown, tmp_path):
    samples.write_table(tmp_path / "in.csv", 40)
    command = "train", tmp_path / "in.csv", "-k", 3, "--sweeps", 20, "-o", tmp_path / "out"
    app([*map(str, command), "--quiet"], standalone_mode=False)
    assert not shown
    app([*map(str, command), "--force"], standalone_mode=False)
    assert [(each.name, each.done) for each in shown] == [
        ("Reading", 40),
        ("Choosing the words", 0),
        ("Setting up", 0),
        ("Gathering the counts", 0),
        ("Saving the model", 0),
        ("Finding top words", 0),
        ("Writing documents.csv", 40),
        ("Writing the report", 0),
        ("Finding top words", 0),
    ]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("verbose", [False, True])
def test_python_shows_them_when_verbose(shown, table, tmp_path, verbose):
    lda = ladle.LDA(3, max_iter=20, verbose=verbose).fit(ladle.Corpus.read(table, verbose=verbose))
    lda.export(tmp_path / "topics.xlsx")
    names = {each.name for each in shown}
    assert names >= {"Reading", "Setting up", "Exporting"} if verbose else not names
