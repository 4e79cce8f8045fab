"""Made-up texts on three themes, and helpers that many tests share."""

import csv
import subprocess
import sys

import numpy as np

THEMES = {
    "cooking": "butter flour oven recipe garlic simmer pastry onion saucepan dough",
    "space": "orbit rocket planet comet telescope galaxy lunar astronaut nebula launch",
    "football": "striker goalkeeper penalty referee stadium league tackle midfield winger derby",
}


def texts(n=90, seed=0):
    random, themes = np.random.default_rng(seed), list(THEMES.values())
    drawn = (random.choice(themes[row % 3].split(), 24) for row in range(n))
    return [f"The {' '.join(words[:12])}, and then {' '.join(words[12:])}." for words in drawn]


def write_table(path, n=90, seed=0):
    """Another seed gives other texts, under other ids."""
    with open(path, "w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "date", "theme", "body"])
        for row, text in enumerate(texts(n, seed)):
            id = f"{row + n * seed:03}"
            writer.writerow([id, f"{2000 + row % 10}-03-15", list(THEMES)[row % 3], text])
    return path


def command(*arguments):
    return [sys.executable, "-m", "ladle", *map(str, arguments)]


def run(*arguments, status=0, **options):
    done = subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def assert_same_fit(lda, other):
    for name in (
        "assignments_",
        "doc_topic_prior_",
        "topic_word_prior_",
        "topic_word_",
        "doc_topic_",
        "trace_",
    ):
        np.testing.assert_array_equal(getattr(lda, name), getattr(other, name), err_msg=name)


def chinese_texts(n=60):
    themes = ["股票 基金 市场 银行 投资 利率 证券 资金", "足球 比赛 球队 冠军 教练 联赛 球员 进球"]
    random = np.random.default_rng(0)
    return ["，".join(random.choice(themes[row % 2].split(), 20)) + "的了。" for row in range(n)]


def downloaded(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value.path()


SUBJECTS = {
    "car park": [
        "The car park was full",
        "We paid too much for the car park",
        "No space in the car park",
    ],
    "waiting time": [
        "The waiting time was endless",
        "Please cut the waiting time",
        "Such a long waiting time",
    ],
    "MRI scan": ["My MRI scan was noisy", "The MRI scan was explained", "I liked the new MRI scan"],
    "not tasty": [
        "The soup was not tasty",
        "Dinner is not very tasty",
        "Meals were not tasty or warm",
    ],
}


def comments(n=240, seed=0):
    """Short comments on four subjects, by turns, with endings that make them differ."""
    random, subjects = np.random.default_rng(seed), list(SUBJECTS.values())
    days = ["Monday", "Tuesday", "Friday", "Sunday", "Easter", "Saturday", "Thursday"]
    return [
        f"{random.choice(subjects[row % 4])}, on {random.choice(days)} at {row % 23}."
        for row in range(n)
    ]
