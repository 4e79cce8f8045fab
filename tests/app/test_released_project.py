"""A project that a released app made opens whole, with the changes that waited in it."""

import shutil
from pathlib import Path

import pytest

import ladle

PROJECT = Path(__file__).parents[1] / "data" / "version-3" / "project"


@pytest.fixture
def opened(start_server, tmp_path):
    shutil.copytree(PROJECT, tmp_path / "texts")
    return start_server(tmp_path)


def test_its_screens_show_what_was_stored(opened):
    shown = {
        "texts": "2000-03-15",
        "words": "recipe",
        "fit": "Space: comet, orbit",
        "topics": "Waiting",
        "compare": "Second",
        "groups": "theme",
        "time": "evolution.docx",
        "new-texts": "The comet in orbit",
    }
    for screen, text in shown.items():
        response, page = opened.get(screen, project="texts")
        assert response.status == 200 and text in page, screen


def test_its_waiting_changes_can_be_applied(opened):
    opened.post("apply-changes", project="texts", version="version-2")
    assert opened.wait("texts")["state"] == "done"
    lda = ladle.load(opened.folder / "texts" / "version-3" / "model.ladle")
    assert list(lda.topics().name) == ["Space", "Second", "Waiting"]
    assert {"derby", "recipe"}.isdisjoint(lda.vocabulary_)


def test_another_evolution_never_replaces_a_file_that_the_user_edited(opened):
    version = opened.folder / "texts" / "version-2"
    (edited := version / "evolution" / "evolution.docx").write_bytes(b"my own notes")
    for n_topics in 2, 3:
        opened.post("evolve", project="texts", by="date", periods="2", k=n_topics)
        assert opened.wait("texts")["state"] == "done"
        assert edited.read_bytes() == b"my own notes"
        assert {path.name for path in version.glob("evolution*")} == {"evolution", "evolution-2"}
        assert len(ladle.load(version / "evolution-2" / "period-1.ladle").topics()) == n_topics
    assert "evolution-2" in opened.get("time", project="texts")[1]
