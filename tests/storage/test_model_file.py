import datetime
import hashlib
import io
import json
import os
import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
import samples

import ladle


@pytest.fixture
def saved(fitted, tmp_path):
    fitted.rename({1: "Named"}).save(tmp_path / "model.ladle")
    return tmp_path / "model.ladle"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewrite(path, contents, resign=True, **manifest):
    manifest = json.loads(contents["manifest.json"]) | manifest
    if resign:
        manifest["sha256"] = {
            name: hashlib.sha256(contents[name]).hexdigest() for name in manifest["sha256"]
        }
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in (contents | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)


def test_round_trip(fitted, saved):
    loaded = ladle.load(saved)
    samples.assert_same_fit(loaded, fitted)
    pd.testing.assert_frame_equal(loaded.top_documents(1), fitted.top_documents(1))
    pd.testing.assert_frame_equal(loaded.diagnostics(), fitted.diagnostics())
    np.testing.assert_array_equal(
        loaded.transform(samples.texts(3)), fitted.transform(samples.texts(3))
    )


def test_metadata_keeps_its_types(tmp_path):
    days = pd.to_datetime(["2020-01-02", None])
    frame = pd.DataFrame(
        {"n": [1, 2], "x": [np.inf, np.nan], "s": ["007", None], "b": [True, False], "day": days}
        | {
            "zoned": days.tz_localize("Asia/Tokyo"),
            "kind": pd.Categorical(["a", None]),
            "gap": pd.array([1, None]),
            "typed": pd.Series(["007", None], dtype=object),
            "dates": [datetime.date(2020, 1, 2), None],
            "mixed": [1, ["two", 3.5]],
            "month": days.to_period("M"),
            "half": pd.Series(["a pair \ud83d", ""], dtype=object),
        }
    )
    ladle.LDA(2, max_iter=1).fit(ladle.Corpus.from_matrix(np.eye(2), metadata=frame)).save(
        tmp_path / "m"
    )
    pd.testing.assert_frame_equal(ladle.load(tmp_path / "m").corpus_.metadata, frame)


def test_without_documents(fitted, tmp_path):
    fitted.save(path := tmp_path / "small.ladle", documents=False)
    loaded, everything = ladle.load(path), b"".join(members(path).values())
    assert not any(text in everything for text in (b"and then", b"cooking", b"texts.csv"))
    pd.testing.assert_frame_equal(loaded.diagnostics(), fitted.diagnostics())
    np.testing.assert_array_equal(loaded.transform(["orbit"]), fitted.transform(["orbit"]))
    with pytest.raises(ladle.LadleError, match="without its documents"):
        loaded.resume(5)


def test_a_tokenizer_is_asked_for_again(tmp_path):
    ladle.LDA(2, max_iter=1).fit(ladle.Corpus.from_texts(["Ab Cd"], tokenizer=str.split)).save(
        path := tmp_path / "m"
    )
    with pytest.raises(ladle.LadleError, match="tokenizer=your_function"):
        ladle.load(path).transform(["Ab"])
    assert ladle.load(path, tokenizer=str.split).count_unknown(["Ab ab"]).tolist() == [1]


def test_a_full_disk_leaves_the_old_file(fitted, saved, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before, beside = saved.read_bytes(), set(saved.parent.iterdir())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ladle.LadleError, match="No space"):
        fitted.rename({0: "New"}).save(saved)
    assert (saved.read_bytes(), set(saved.parent.iterdir())) == (before, beside)


def test_truncated_altered_foreign_and_newer_files(saved):
    whole, contents = saved.read_bytes(), members(saved)
    altered = contents | {
        "vocabulary.json": contents["vocabulary.json"].replace(b"orbit", b"orbot")
    }
    for damage, cause in [
        (lambda: saved.write_bytes(whole[:-40]), "cut short"),
        (lambda: saved.write_text("id,text"), "not a Ladle model"),
        (lambda: rewrite(saved, altered, resign=False), "checksum"),
        (lambda: rewrite(saved, contents, version=5), "newer Ladle"),
    ]:
        damage()
        with pytest.raises(ladle.LadleError, match=cause):
            ladle.load(saved)


def test_flipped_bytes_are_refused_or_harmless(fitted, saved):
    whole, random = saved.read_bytes(), np.random.default_rng(0)
    for place in [*random.integers(len(whole), size=100), *range(len(whole) - 200, len(whole))]:
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 0x55]) + whole[place + 1 :])
        try:
            loaded = ladle.load(saved)
        except ladle.LadleError:
            continue
        samples.assert_same_fit(loaded, fitted)


def corrupted(name, data, random):
    if name.endswith(".arrow"):
        place = random.integers(len(data))
        return data[:place] + bytes([data[place] ^ 0x55]) + data[place + 1 :]
    if name.endswith(".npy"):
        array = np.load(io.BytesIO(data))
        array.flat[random.integers(array.size)] = np.array(
            random.choice([-1, 3, 30, 2**31 - 1])
        ).astype(array.dtype)
        np.save(
            file := io.BytesIO(),
            [array, array[1:], array.astype(object)][random.choice([0, 0, 0, 1, 2])],
        )
        return file.getvalue()
    node = root = json.loads(data)
    while True:
        keys = list(node) if isinstance(node, dict) else range(len(node))
        key = keys[random.integers(len(keys))]
        if not isinstance(node[key], dict | list) or not node[key] or random.random() < 0.2:
            node[key] = [None, -1, 0, 7, 10**30, "x", [], {}][random.integers(8)]
            return json.dumps(root).encode()
        node = node[key]


@pytest.mark.slow
def test_corruptions_with_valid_checksums_are_refused_or_usable(saved, tmp_path):
    contents, random, refused = members(saved), np.random.default_rng(0), 0
    for name in sorted(contents.keys() - {"manifest.json"}) * 12 + ["model.json"] * 100:
        rewrite(saved, contents | {name: corrupted(name, contents[name], random)})
        try:
            loaded = ladle.load(saved)
        except ladle.LadleError:
            refused += 1
            continue
        loaded.report(tmp_path / "report.html")
        assert loaded.resume(2).transform(["orbit"]).sum() == pytest.approx(1)
    assert refused > 120


def test_newer_text_steps_are_refused(saved):
    contents = members(saved)
    described = json.loads(contents["model.json"])
    described["text_steps"]["version"] += 1
    rewrite(saved, contents | {"model.json": json.dumps(described).encode()})
    with pytest.raises(ladle.LadleError, match="rules of a newer Ladle"):
        ladle.load(saved)


def test_a_pickle_names_no_class_of_ladle_but_the_estimator(fitted):
    class Recorder(pickle.Unpickler):
        def find_class(self, module, name):
            named.add(f"{module}.{name}")
            return super().find_class(module, name)

    named = set()
    samples.assert_same_fit(Recorder(io.BytesIO(pickle.dumps(fitted))).load(), fitted)
    assert {name for name in named if "ladle" in name} == {"ladle.estimator.LDA"}
