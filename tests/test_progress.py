import queue
import threading

import pytest
import samples

import ladle
from ladle.operations.training import Fit
from ladle.options.fitting import FitOptions
from ladle.runs import jobs
from ladle.runtime import progress, signals
from ladle.storage import tables


def test_a_lasting_activity_gets_lines_with_its_count(monkeypatch):
    monkeypatch.setattr(progress, "FIRST_LINE_SECONDS", 0.01)
    monkeypatch.setattr(progress, "LINE_SECONDS", 0.01)
    lines = queue.SimpleQueue()
    writer = progress.LineWriter(lines.put)
    with progress.listening(writer), progress.activity("Writing", "rows", 5000):
        progress.advance(1200, "rows")
        with progress.activity("Inside", "words"):
            progress.advance(7, "words")
        said = (lines.get(timeout=60) for _ in range(1000))
        assert any(line.startswith("Writing: 1,200 of 5,000 rows") for line in said)


def train(table, folder):
    options, to = FitOptions(max_iter=40, n_starts=2), jobs.Destination(folder)
    return jobs.train(
        lambda _: ladle.Corpus.read(table), lambda: Fit(3, options), to, jobs.Resources()
    )


def test_one_stream_runs_from_reading_to_the_report_and_the_job_prints_nothing(
    table, tmp_path, capsys
):
    events = []
    with progress.listening(events.append):
        train(table, tmp_path / "out")
    assert list(dict.fromkeys(event.stage for event in events)) == [
        *("Reading", "Choosing the words", "Setting up", "Searching", "Sampling", "Averaging"),
        *("Gathering the counts", "Saving the model", "Measuring the topics"),
        *("Writing documents.csv", "Writing the report"),
    ]
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("stage", ["Searching", "Sampling", "Saving the model"])
def test_a_job_that_another_thread_cancels_keeps_its_work(table, tmp_path, stage):
    request, reached, stopped = threading.Event(), threading.Event(), []

    def wait_at_stage(event):
        if event.stage == stage:
            reached.set()
            request.wait(60)

    def work():
        with (
            pytest.raises(signals.Cancelled) as caught,
            progress.listening(wait_at_stage),
            signals.cancelled_by(request),
        ):
            train(table, tmp_path / "out")
        stopped.append(caught.value)

    (thread := threading.Thread(target=work)).start()
    assert reached.wait(120)
    request.set()
    thread.join()
    assert "ladle resume" in stopped[0].__notes__[0]
    assert not (tmp_path / "out/report.html").exists()
    resumed = jobs.resume(tmp_path / "out/model.ladle", None, None, jobs.Resources())
    whole = train(table, tmp_path / "whole")
    samples.assert_same_fit(*(ladle.LDA.from_model(each.model) for each in (resumed, whole)))


def test_the_command_shows_sweeps_unless_quiet(here):
    line = "train texts.csv -k 3 --sweeps 20 -o out --force"
    assert "Averaging: sweep 20 of 20" in here(line).err
    assert "sweep " not in here(f"{line} --quiet").err


@pytest.mark.parametrize("verbose", [False, True])
def test_python_shows_them_when_verbose(table, capsys, verbose):
    ladle.LDA(3, max_iter=20, verbose=verbose).fit(ladle.Corpus.read(table))
    assert ("sweep 20 of 20, log joint" in capsys.readouterr().err) == verbose


def test_renaming_in_the_table_of_documents_is_one_activity(table, tmp_path):
    model, events = train(table, tmp_path).model, []
    with progress.listening(events.append):
        tables.rename_in_documents(tmp_path / "documents.csv", model, ["a", "b", "c"])
    began = [event.stage for event in events if event.kind == "began"]
    assert began == ["Renaming in the table of documents"]
