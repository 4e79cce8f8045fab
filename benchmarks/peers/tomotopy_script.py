"""What a user of tomotopy writes, from a text a line to topics and mixes: FILE K SWEEPS THREADS."""

import re
import sys
from pathlib import Path

import numpy as np
import tomotopy

n_topics, sweeps, threads = map(int, sys.argv[2:])
stop_words = set(Path("stop.txt").read_text().split())
model = tomotopy.LDAModel(k=n_topics, min_df=5, seed=0)
with open(sys.argv[1], encoding="utf-8") as lines:
    for line in lines:
        words = re.findall(r"[^\W\d_]{2,}", line.lower())
        model.add_doc([word for word in words if word not in stop_words])
model.train(sweeps, workers=threads)
top_words = (" ".join(word for word, _ in model.get_topic_words(k)) for k in range(n_topics))
Path("topics.txt").write_text("\n".join(top_words), "utf-8")
np.savetxt("mixes.csv", [document.get_topic_dist() for document in model.docs], "%.6f", ",")
