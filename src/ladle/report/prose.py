"""The page's sentences about this model."""

from collections.abc import Mapping
from typing import Any

from ladle.corpus import Corpus
from ladle.evaluate.recurrence import HIGH_FROM, LOW_BELOW
from ladle.model import Model
from ladle.report.language import Said, together
from ladle.training.schedule import climbing_warning

_NEAR_DUPLICATE, _TINY_SHARE = 0.8, 0.05  # a cosine; a fraction of an even share
_MOSTLY_KEYWORDS = 0.5


def identity(model: Model, key: str, summary: Mapping[str, Any]) -> Said:
    """Which model a download is from."""
    n_topics, n_documents, seed = model.n_topics, summary["documents"], model.settings.seed
    return Said(
        f"Ladle model {key[:8]}: {n_topics} topics, {n_documents:,} documents, seed {seed}.",
        f"Ladle 模型 {key[:8]}：{n_topics} 个主题，{n_documents:,} 篇文档，随机种子 {seed}。",
    )


def flags(row: Mapping[Any, Any], n_topics: int, keyword_share: float) -> Said:
    found = []
    if keyword_share >= _MOSTLY_KEYWORDS:
        found.append(
            Said(
                f"It holds little besides its keywords, which are {keyword_share:.0%} of its "
                "tokens.",
                f"除关键词外内容很少：关键词占其词次的 {keyword_share:.0%}。",
            )
        )
    if row["share"] < _TINY_SHARE / n_topics:
        found.append(Said("It holds almost no words.", "它几乎不含词。"))
    if row["reliability"] < LOW_BELOW:
        found.append(
            Said("It may not come back under another seed.", "换一个随机种子后，它可能不再出现。")
        )
    # In short texts even a good topic's words seldom meet, so one that comes back is not flagged.
    if row["npmi"] < 0 and not row["reliability"] >= HIGH_FROM:
        found.append(
            Said(
                "Its top words seldom appear in the same document, so it may not be one theme.",
                "它的高频词很少出现在同一篇文档中，可能不是单一的话题。",
            )
        )
    if row["similarity"] >= _NEAR_DUPLICATE:
        other = row["closest"]
        found.append(
            Said(f"It is nearly a duplicate of topic {other}.", f"它与主题 {other} 几乎重复。")
        )
    return together(found)


def reading(summary: Mapping[str, Any]) -> list[tuple[Said, str]]:
    removed = summary.get("removed_tokens", {})
    counts = {
        Said("Rows read", "读入的行"): summary.get("rows"),
        Said("Blank rows", "空行"): summary.get("blank_rows") or None,
        Said("Files skipped", "跳过的文件"): len(summary.get("skipped", ())) or None,
        Said("Documents", "文档"): summary["documents"],
        Said("Used", "用于训练"): summary["documents"] - summary["empty"],
        Said("Empty", "无可用词"): summary["empty"],
        Said("Duplicated, and kept", "重复，已保留"): summary["duplicates"],
        Said("Duplicated, and left out", "重复，已剔除"): summary.get("dropped_duplicates"),
        Said("Tokens kept", "保留的词次"): summary["tokens"],
        Said(
            "Tokens removed as stop words or too short", "因是停用词或过短而去除的词次"
        ): removed.get("stop_words"),
        Said(
            "Tokens removed as too rare or too common", "因过于少见或常见而去除的词次"
        ): removed.get("frequency"),
    }
    rows = [(name, f"{count:,}") for name, count in counts.items() if count is not None]
    if words := summary.get("removed_words"):
        rows.append((Said("Commonest words removed", "去除的最常见词"), " ".join(words)))
    return rows


def texts_kept(corpus: Corpus) -> Said:
    """Nothing if the model has every whole text, or never had any."""
    n_missing = sum(block.rows for block in corpus.texts.blocks if not block.data)
    if not n_missing or not corpus.excerpts:
        return Said()
    return Said(
        f"The model has at most the first 300 characters of {n_missing:,} documents.",
        f"有 {n_missing:,} 篇文档在模型中至多只存有前 300 个字符。",
    )


def state_of_run(model: Model, n_tokens: int) -> Said:
    run = model.run
    if run.starts_due:
        return Said(
            "Training was interrupted in the search, so these topics are random. Finish it with: "
            "ladle resume",
            "训练在搜索阶段中断，因此这些主题是随机的。请用 ladle resume 完成训练。",
        )
    if not run.finished:
        return Said(
            f"Training was interrupted after {run.sweep:,} sweeps. Finish it with: ladle resume",
            f"训练在 {run.sweep:,} 轮迭代后中断。请用 ladle resume 完成训练。",
        )
    if model.history.refinements:
        since = run.sweep - run.trace[0][0]
        return Said(
            f"The model was refined, and has run {since:,} sweeps since.",
            f"模型经过调整，此后又迭代了 {since:,} 轮。",
        )
    if not run.sweep:
        return Said(
            "The model was imported, and has not been sampled since.",
            "模型是导入的，此后未再采样。",
        )
    if run.converged:
        has_fallen = run.trace[-1][1] < max(value for _, value in run.trace[:5])
        levelled = Said(
            f"The fit levelled off after {run.averaging_from:,} sweeps.",
            f"拟合在 {run.averaging_from:,} 轮迭代后趋于平稳。",
        )
        spreading = Said(
            "The line falls at first, as the chain spreads out from its sharp start.",
            "曲线起初下降，是因为链正从较集中的初始状态散开。",
        )
        return together([levelled, spreading] if has_fallen else [levelled])
    if warning := climbing_warning(run, n_tokens):
        return Said(
            f"{warning} Run more sweeps.",
            f"迭代 {run.sweep:,} 轮后拟合仍在迅速改善，因此主题还很粗糙。请增加迭代轮数。",
        )
    if not run.may_stop_early:
        return Said(
            f"Training ran {run.sweep:,} sweeps, as asked. If the line is nearly flat, more would "
            "change little.",
            f"训练按设定进行了 {run.sweep:,} 轮迭代。若曲线已接近水平，再多迭代也不会有大的变化。",
        )
    return Said(
        f"Training ran {run.sweep:,} sweeps without meeting the stopping rule. If the line is "
        "nearly flat, more would change little.",
        f"训练进行了 {run.sweep:,} 轮迭代，未达到停止条件。若曲线已接近水平，"
        "再多迭代也不会有大的变化。",
    )
