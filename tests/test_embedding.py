"""Embedding a corpus, with an encoder that only counts letters."""

import numpy as np
import pytest
import samples

import ladle
from ladle.core.document_prior import EncoderName
from ladle.corpus.embedding import embedded
from ladle.runtime.progress import listening
from ladle.text.encoder import Encoder

TEXTS = [*samples.texts(700), "", *samples.texts(300)]
CORPUS = ladle.Corpus.from_texts(TEXTS)


def letters(texts):
    return np.array([[1 + text.count(letter) for letter in "aeo"] for text in texts])


def watched(seen, stops_after=None, weights="a"):
    def embed(texts):
        if len(seen) == stops_after:
            raise KeyboardInterrupt
        seen.extend(texts)
        return letters(texts)

    return Encoder(embed, EncoderName("letters", "1", weights))


def test_equal_texts_are_embedded_once():
    table = embedded(CORPUS, watched(seen := []), ())
    assert seen == TEXTS[:701]
    np.testing.assert_array_equal(table, letters(TEXTS) * np.array([[bool(t)] for t in TEXTS]))


@pytest.mark.parametrize(("weights", "n_kept"), [("a", 512), ("other", 0)])
def test_a_run_that_was_stopped_goes_on_with_the_same_encoder(weights, n_kept, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        embedded(CORPUS, watched([], 512), (), tmp_path)
    (part,) = tmp_path.iterdir()
    part.write_bytes(part.read_bytes() + b"half of a batch")
    table = embedded(CORPUS, watched(seen := [], weights=weights), (), tmp_path)
    assert [text for text in seen if text in TEXTS] == TEXTS[n_kept:701]
    np.testing.assert_array_equal(table, embedded(CORPUS, watched([]), ()))
    assert not list(tmp_path.iterdir())


def test_a_stopped_train_keeps_its_vectors_in_its_folder(here, monkeypatch):
    samples.write_table("many.csv", 600)
    for stops_after, status in (256, 130), (None, 0):
        encoder = watched(seen := [], stops_after)
        monkeypatch.setattr("ladle.training.side_input.encoder_for", lambda _, own=encoder: own)
        here("train many.csv --encoder -k 3 --sweeps 5 -o out", status)
    assert len(seen) == 600 - 256 + 1  # with one text that shows the vectors' length


def test_a_long_wait_is_told_after_the_first_texts(monkeypatch):
    events, clock = [], iter(range(0, 10**6, 100))
    monkeypatch.setattr("ladle.corpus.embedding.monotonic", lambda: next(clock))
    with listening(events.append):
        embedded(CORPUS, watched([]), ())
    assert [e.stage for e in events if e.kind == "note"] == ["Embedding takes about 5 minutes."]
