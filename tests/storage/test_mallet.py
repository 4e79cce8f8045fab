import gzip
import re
import shutil
import subprocess

import numpy as np
import pytest
from samples import run, texts

import ladle
from ladle.storage.mallet import read_state

HEADER = "#doc source pos typeindex type topic\n#alpha : 0.5 0.5 \n#beta : 0.01\n"


def test_a_state_with_spaces_in_paths_and_an_empty_document(tmp_path):
    (state := tmp_path / "state").write_text(
        HEADER
        + "0 C:\\My Texts\\a.txt 0 0 red 1\n0 C:\\My Texts\\a.txt 1 1 fox 0\n2 NA 0 0 red 1\n"
    )
    start = read_state(state, 0)
    assert list(start.corpus.ids) == ["C:\\My Texts\\a.txt", "1", "2"]
    assert (start.corpus.offsets.tolist(), start.assignments.tolist()) == ([0, 2, 2, 3], [1, 0, 1])


@pytest.mark.parametrize(
    "line", ["0 NA 0 0 red 2", "0 NA 1 0 red 0", "0 NA red", "99999999999 NA 0 0 red 0"]
)
def test_a_bad_line_is_named(tmp_path, line):
    (state := tmp_path / "state.gz").write_bytes(gzip.compress((HEADER + line).encode()))
    with pytest.raises(ladle.LadleError, match="line 4"):
        read_state(state, 0)


@pytest.mark.skipif(
    not shutil.which("mallet"), reason="MALLET is not on the PATH (conda-forge has it)"
)
@pytest.mark.parametrize("odd", ["lunar garlic", ""], ids=["full", "an empty document"])
@pytest.mark.slow
def test_both_ways_against_the_real_program(tmp_path, odd):
    corpus = ladle.Corpus.from_texts([*texts(20), odd, "互联网 café", *texts(20, seed=1)])
    lda = ladle.LDA(4, doc_topic_prior=0.2, topic_word_prior=0.05, max_iter=50, random_state=0).fit(
        corpus
    )
    lda.save(tmp_path / "model.ladle")
    prepare, train = run(
        "export", "model.ladle", "--to", "mallet", "-o", "out", cwd=tmp_path
    ).stdout.splitlines()

    def shell(line):
        return subprocess.run(
            line, shell=True, cwd=tmp_path, check=True, capture_output=True, text=True
        ).stderr

    shell(f"{prepare} && {train} --num-iterations 0 --output-state same.gz")
    np.testing.assert_array_equal(read_state(tmp_path / "same.gz", 0).assignments, lda.assignments_)
    log = shell(f"{train} --num-iterations 10 --output-state later.gz")
    run("import", "later.gz", "-o", "back", cwd=tmp_path)
    back = ladle.load(tmp_path / "back" / "model.ladle")
    theirs = float(re.findall(r"LL/token: (\S+)", log)[-1])
    if odd:  # MALLET's likelihood gives an empty document two tokens
        assert back.trace_.iloc[-1] / len(corpus.words) == pytest.approx(theirs, abs=1e-4)
    assert back.resume(20).doc_topic_.shape == (42, 4)
