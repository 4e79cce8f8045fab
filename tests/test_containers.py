"""Every method that takes documents gives the same result for every usual container."""

import enum

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import samples
import scipy.sparse
from sklearn.model_selection import train_test_split

import ladle

TEXTS = samples.texts(12)
WORDS = [text.lower().strip(".").replace(",", "").split() for text in TEXTS]
COUNTS = ladle.Corpus.from_tokens(WORDS).to_matrix().toarray()
NAMED = pd.DataFrame(COUNTS, columns=ladle.Corpus.from_tokens(WORDS).vocabulary)

COLUMNS = {
    "tuple": tuple,
    "iterator": iter,
    "dict values": lambda rows: dict(enumerate(rows)).values(),
    "pandas": lambda rows: pd.Series(rows, index=range(len(rows), 0, -1)),
    "pandas array": lambda rows: pd.Series(rows).to_numpy(),
    "pandas frame": lambda rows: pd.DataFrame({"text": rows}),
    "pandas with Arrow": lambda rows: pd.Series(pd.arrays.ArrowExtensionArray(pa.array(rows))),
    "polars": pl.Series,
    "polars frame": lambda rows: pl.DataFrame({"text": rows}),
    "Arrow": pa.array,
    "Arrow chunks": lambda rows: pa.chunked_array([rows[:1], rows[1:]]),
    "Arrow table": lambda rows: pa.table({"text": rows}),
    "Arrow batch": lambda rows: pa.record_batch({"text": rows}),
}
OF_TEXTS = {
    "NumPy": np.array,
    "NumPy column": lambda rows: np.array(rows)[:, None],
    "NumPy StringDType": lambda rows: np.array(rows, np.dtypes.StringDType()),
    "NumPy strings in a list": lambda rows: list(np.array(rows)),
    "train_test_split": lambda rows: train_test_split(
        np.array([*rows, ""]), test_size=1, shuffle=False
    )[0],
    "a subclass": lambda rows: [enum.StrEnum("Text", {"it": row}).it for row in rows],
    "pandas index": pd.Index,
    "pandas categories": pd.Categorical,
    "polars categories": lambda rows: pl.Series(rows, dtype=pl.Categorical),
}
OF_WORDS = {"NumPy": np.array, "NumPy rows": lambda rows: list(map(np.array, rows))}
OF_COUNTS = {
    "lists": np.ndarray.tolist,
    "floats": lambda counts: counts.astype(np.float32),
    "CSR": scipy.sparse.csr_matrix,
    "COO": scipy.sparse.coo_array,
    "pandas": pd.DataFrame,
}
OF_NAMED = {"polars": pl.from_pandas, "Arrow": pa.Table.from_pandas}
CASES = [
    pytest.param(rows, contain, make, id=f"{kind} in {name}")
    for kind, rows, containers, make in (
        ("texts", TEXTS, COLUMNS | OF_TEXTS, ladle.Corpus.from_texts),
        ("words", WORDS, COLUMNS | OF_WORDS, ladle.Corpus.from_tokens),
        ("counts", COUNTS, OF_COUNTS, ladle.Corpus.from_matrix),
        ("named counts", NAMED, OF_NAMED, ladle.Corpus.from_matrix),
    )
    for name, contain in containers.items()
]


def answers(rows, contain, make, folder):
    def fresh():
        return ladle.LDA(2, max_iter=4, random_state=0)

    lda = fresh().fit(contain(rows))
    lda.save(folder / "model.ladle")
    lda.export_mixes(contain(rows), folder / "mixes.csv")
    return {
        "corpus": make(contain(rows)).to_matrix().toarray(),
        "vocabulary": list(ladle.load(folder / "model.ladle").vocabulary_),
        "fit": lda.assignments_,
        "fit_transform": fresh().fit_transform(contain(rows)),
        "transform": lda.transform(contain(rows)),
        "transform of two": lda.transform(contain(rows[:2])),
        "export_mixes": pd.read_csv(folder / "mixes.csv").topic_0.to_numpy(),
        "count_unknown": lda.count_unknown(contain(rows)),
        "score": lda.score(contain(rows)),
        "perplexity": lda.perplexity(contain(rows)),
        "choose": ladle.choose(contain(rows), [2], n_seeds=1, max_iter=4).table.perplexity[0],
        "resume": fresh().fit(contain(rows[::2])).resume(2, add=contain(rows[1::2])).assignments_,
    }


@pytest.mark.parametrize(("rows", "contain", "make"), CASES)
def test_a_container_changes_nothing(rows, contain, make, tmp_path):
    expected = answers(rows, lambda plain: plain, make, tmp_path)
    np.testing.assert_equal(answers(rows, contain, make, tmp_path), expected)


@pytest.mark.parametrize("table", [pl.DataFrame, pa.table])
def test_metadata_ids_and_groups_of_other_libraries(table):
    columns = {"theme": list(samples.THEMES) * 4, "key": [f"k{n}" for n in range(12)]}
    given = table(columns)
    corpus = ladle.Corpus.from_texts(TEXTS, ids=given["key"], metadata=given)
    assert (corpus.metadata.to_dict("list"), list(corpus.ids)) == (columns, columns["key"])
    lda = ladle.LDA(2, max_iter=4).fit(corpus)
    assert lda.prevalence(given["theme"]).share.equals(lda.prevalence("theme").share)
    with pytest.raises(ladle.LadleError, match="give the one column"):
        lda.transform(given)


@pytest.mark.parametrize("contain", [list, np.array, pd.Series, pl.Series, pa.array])
def test_missing_texts_keep_their_rows(fitted, contain):
    texts = [None, TEXTS[0], None]
    np.testing.assert_array_equal(
        fitted.transform(contain(texts))[1:2], fitted.transform(TEXTS[:1])
    )


@pytest.mark.parametrize(
    "nothing",
    [
        [],
        (),
        np.array([]),
        np.array([], str),
        np.empty((0, 30)),
        pd.Series([], dtype=str),
        pl.DataFrame({"text": []}),
    ],
    ids=repr,
)
def test_no_documents_have_no_mixes(fitted, nothing, tmp_path):
    assert fitted.transform(nothing).shape == (0, 3)
    assert fitted.count_unknown(nothing).shape == (0,)
    fitted.export_mixes(nothing, tmp_path / "mixes.csv")
    assert "topic_2" in pd.read_csv(tmp_path / "mixes.csv")
    for refusing in fitted.score, ladle.LDA(2).fit, lambda added: fitted.resume(add=added):
        with pytest.raises(ladle.LadleError):
            refusing(nothing)
