import pytest
import samples
from hypothesis import settings

import ladle

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def table(tmp_path):
    return samples.write_table(tmp_path / "texts.csv")


@pytest.fixture
def fitted(table):
    return ladle.LDA(3, max_iter=120, random_state=0).fit(ladle.Corpus.read(table))
