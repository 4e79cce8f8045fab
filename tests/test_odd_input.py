"""Unusual names, values and machines that real users have."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import samples

import ladle


def fitted_on(metadata, texts=None):
    corpus = ladle.Corpus.from_texts(texts or samples.texts(), metadata=metadata)
    return ladle.LDA(3, max_iter=10, random_state=0).fit(corpus)


@pytest.mark.parametrize("name", ["t.pptx", "t.odt", "t.csv", "t.key", "t.parquet"])
def test_a_files_name_never_becomes_a_folder(fitted, tmp_path, name):
    with pytest.raises(ladle.LadleError, match="Name a folder"):
        fitted.export(tmp_path / name)
    assert not (tmp_path / name).exists()
    assert fitted.export(tmp_path / "run-1.2").files[0].exists()


@pytest.mark.parametrize("name", ["Score [/10]", "[red]x", "a\x1b[2Jb", ":smile:"])
@pytest.mark.parametrize("command", ["prevalence", "effects"])
def test_a_columns_name_is_printed_as_text(here, name, command):
    fitted_on({name: [1, 2, 3] * 30}).save("m.ladle")
    printed = here([command, "m.ladle", "--by", name])
    assert name.replace("\x1b", "\\x1b") in printed.out
    assert "\x1b" not in printed.out + printed.err


@pytest.mark.parametrize("values", [[b"a", b"\xff\x00"], [b"a", 1], [[1], {"a": b"\xff"}]])
def test_bytes_in_metadata(values, tmp_path):
    lda = fitted_on({"raw": values * 45})
    lda.save(tmp_path / "m.ladle")
    for model in lda, ladle.load(tmp_path / "m.ladle"):
        model.report(tmp_path / "report.html")
        model.export(tmp_path / "all.xlsx")
        assert model.prevalence("raw").raw.nunique() == 2


def test_a_table_holds_no_control_characters(tmp_path):
    lda = fitted_on({"note": ["x\0y"] * 90}, [f"a\0b\x1b {text}" for text in samples.texts()])
    _, file = lda.export(tmp_path).files
    assert not {0, 0x1B} & set(file.read_bytes())
    assert pd.read_csv(file).excerpt[0].startswith("a b  The")


def test_parquet_floats_of_single_precision_are_as_typed(tmp_path):
    small = np.float32([0.1, 2.5, np.nan])
    columns = {"text": samples.texts(3), "x": small, "in": [{"y": value} for value in small]}
    columns["all"] = pa.array([[0.1, 0.2]] * 3, pa.list_(pa.float32()))
    pyarrow.parquet.write_table(pa.table(columns), tmp_path / "t.parquet")
    metadata = ladle.Corpus.read(tmp_path / "t.parquet").metadata
    np.testing.assert_array_equal(metadata[["x", "in.y"]].T, [[0.1, 2.5, np.nan]] * 2)
    assert metadata["all"][0] == "[0.1, 0.2]"


@pytest.mark.slow
def test_a_set_of_keywords_is_no_change_in_another_process(tmp_path):
    keywords = {"Space": set(samples.THEMES["space"].split())}
    lda = ladle.LDA(3, keywords=keywords, max_iter=10).fit(samples.texts())
    code = "import pickle, sys; pickle.load(sys.stdin.buffer).resume(1)"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(lda), env=environment, capture_output=True
    )
    assert done.returncode == 0 and b"ignores the change" not in done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX users")
@pytest.mark.slow
def test_a_user_with_no_home_folder(tmp_path):
    code = (
        "import pwd; pwd.getpwuid = {}.__getitem__; import ladle.estimator; "
        "from ladle._kernels import compiler; print(compiler.cache_folder())"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], env={}, cwd=tmp_path)
    assert (printed.strip(), os.listdir(tmp_path)) == (b"None", [])
