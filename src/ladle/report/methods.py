"""The methods paragraph, from the record of what was done."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ladle.errors import decimal
from ladle.history import History, Refinement, Stage
from ladle.ingest.text.chinese import SINGLE_WORDS
from ladle.ingest.text.language import NAMES
from ladle.ingest.text.sequences import phrase_of
from ladle.ingest.text.steps import TextSteps
from ladle.model import Model
from ladle.priors import evidence
from ladle.report.language import Said, listed, together
from ladle.training.knockout import count_finalists

_MOST_LISTED = 100  # words in a sentence; a longer list stands after the paragraph
_LISTS = {
    "stop_words": Said("Our stop list", "自定的停用词表"),
    "extra_stop_words": Said("Our extra stop words", "自行添加的停用词"),
    "phrases": Said("Our phrases", "自定的词组"),
}
_SETTINGS = {
    "n_averaged": Said("the number of averaged states", "取平均的状态数"),
    "sampler": Said("the sampler", "采样器"),
    "partitions": Said("the number of partitions", "分区数"),
    "random_state": Said("the seed", "随机种子"),
    "keyword_weight": Said("the weight of keywords", "关键词权重"),
}
_REFERENCES = {
    "Blei et al., 2003": (
        "Blei, D. M., Ng, A. Y., & Jordan, M. I. (2003). Latent Dirichlet allocation. Journal of "
        "Machine Learning Research, 3, 993–1022."
    ),
    "Bouma, 2009": (
        "Bouma, G. (2009). Normalized (pointwise) mutual information in collocation extraction. "
        "Proceedings of GSCL, 31–40."
    ),
    "Griffiths & Steyvers, 2004": (
        "Griffiths, T. L., & Steyvers, M. (2004). Finding scientific topics. Proceedings of the "
        "National Academy of Sciences, 101(suppl. 1), 5228–5235."
    ),
    "McCallum, 2002": "McCallum, A. K. (2002). MALLET: A machine learning for language toolkit.",
    "Minka, 2000": "Minka, T. P. (2000). Estimating a Dirichlet distribution. Technical report.",
    "Yan et al., 2009": (
        "Yan, F., Xu, N., & Qi, Y. (2009). Parallel inference for latent Dirichlet allocation on "
        "graphics processing units. Advances in Neural Information Processing Systems, 2134–2142."
    ),
}
_LDA = Said(
    "latent Dirichlet allocation (Blei et al., 2003)", "潜在狄利克雷分配（LDA；Blei et al., 2003）"
)
_GIBBS = Said(
    "collapsed Gibbs sampling (Griffiths & Steyvers, 2004)",
    "折叠吉布斯采样（Griffiths & Steyvers, 2004）",
)


def paragraph(model: Model, history: History, summary: Mapping[str, Any]) -> Said:
    first, *later = stages = history.stages
    ends = [*(stage.first_sweep for stage in later), model.run.sweep]
    stopped = [*(stage.follows_interruption for stage in later), not model.run.finished]
    said = [*_reading(model, first, summary)]
    if first.kind == "fit":
        said += [_size(first), *_fit(model, first, ends[0], stopped[0])]
    elif first.kind == "import":
        said += [_size(first), _imported(first)]
    else:
        said.append(_unrecorded(model, summary, ends[0]))
    refinements = iter(history.refinements)
    for before, stage, end, was_stopped in zip(stages, later, ends[1:], stopped[1:], strict=False):
        said += _refined(next(refinements)) if stage.kind == "refine" else _added(before, stage)
        said.append(_sampled_on(stage, end - stage.first_sweep, was_stopped))
    return together([*said, *_estimates(model)])


def references(cited_in: Said) -> list[str]:
    return [text for citation, text in _REFERENCES.items() if citation in cited_in.en]


def word_lists(history: History) -> list[tuple[Said, Sequence[str]]]:
    """The user's own lists that are too long for the paragraph."""
    options = history.stages[0].options
    return [
        (title, options[name])
        for name, title in _LISTS.items()
        if not isinstance(options.get(name, False), bool) and len(options[name]) > _MOST_LISTED
    ]


def _reading(model: Model, stage: Stage, summary: Mapping[str, Any]) -> Iterator[Said]:
    options, steps = stage.options, model.steps
    if steps and (split := options.get("split", summary.get("split"))):
        yield Said(
            f"Long texts were cut into passages of about {split} words.",
            f"长文本被切分为约 {split} 词的段落。",
        )
    if dropped := summary.get("dropped_duplicates"):
        yield Said(
            f"We left out {dropped:,} copies of earlier texts.", f"剔除了 {dropped:,} 篇重复文本。"
        )
    if steps:
        yield from _cutting(steps, stage)
    elif stage.kind == "fit":
        yield Said(
            "The documents were given as words or counts.", "文档以分好的词或词频的形式给出。"
        )
    if own := options.get("stop_words"):
        words = listed(own, _MOST_LISTED)
        yield Said(
            f"We removed the words of our own stop list: {words.en}.",
            f"按自定的停用词表去除了：{words.zh}。",
        )
    if extra := options.get("extra_stop_words"):
        words = listed(extra, _MOST_LISTED)
        yield Said(
            f"We removed these extra stop words: {words.en}.",
            f"另去除了自行添加的停用词：{words.zh}。",
        )
    if "min_df" in summary and "max_df" in summary:
        yield _pruned(summary["min_df"], summary["max_df"], stage.documents or summary["documents"])
    if most := options.get("max_features"):
        yield Said(
            f"We kept at most {most:,} words, the most frequent.",
            f"至多保留词频最高的 {most:,} 个词。",
        )
    if steps and stage.parameters.get("keywords"):
        yield Said("Keywords were spared these limits.", "关键词不受上述限制。")
    if steps:
        yield from _replacing(steps, model.history)


def _pruned(least: int, most: int, n_documents: int) -> Said:
    limits = []
    if least > 1:
        limits.append(Said(f"fewer than {least:,}", f"少于 {least:,} 篇"))
    if most < n_documents:
        limits.append(Said(f"more than {most:,}", f"多于 {most:,} 篇"))
    if not limits:
        return Said("No word was removed for being rare or common.", "未按文档频率去除词。")
    english, chinese = zip(*limits, strict=True)
    return Said(
        f"We removed words found in {' or '.join(english)} documents.",
        f"去除了出现在{'或'.join(chinese)}文档中的词。",
    )


def _cutting(steps: TextSteps, stage: Stage) -> Iterator[Said]:
    if steps.own_tokenizer:
        yield Said("Texts were cut into words by our own tokenizer.", "文本由自定的分词器分词。")
    else:
        how = Said("by ICU's rules", "按 ICU 规则分词")
        if steps.language == "zh":
            how = (
                Said("at their own spaces", "按原有的空格分词")
                if steps.is_segmented
                else Said("with jieba", "用 jieba 分词")
            )
        texts = f"{NAMES[steps.language]} texts" if steps.language in NAMES else "Texts"
        yield Said(
            f"{texts} were lower-cased and cut into words {how.en}, without markup, links, "
            "numbers or punctuation.",
            f"文本{how.zh}，字母转为小写，并去除了网页标记、链接、数字和标点。",
        )
    if n_repeated := len(steps.repeated):
        yield Said(
            f"We left out {n_repeated:,} lines or sentences that many documents repeated.",
            f"去除了在许多文档中重复出现的 {n_repeated:,} 个句子或行。",
        )
    if parts := listed(stage.options.get("pos", ())).en:
        yield Said(
            f"We kept only these parts of speech, as jieba tags them: {parts}.",
            f"按 jieba 的词性标注，只保留：{parts}。",
        )
    if steps.lemmatize:
        yield Said("Words were lemmatised with simplemma.", "用 simplemma 做了词形还原。")
    if steps.terms:
        terms = listed(steps.terms, _MOST_LISTED)
        yield Said(
            f"We added these terms to the dictionary: {terms.en}.", f"向词典添加了：{terms.zh}。"
        )
    if steps.pairs:
        yield Said(
            "Neighbouring words that often stand together were joined into phrases, by their "
            "normalised mutual information (Bouma, 2009).",
            "按归一化互信息（Bouma, 2009）把经常相邻的词合并为词组。",
        )
    if steps.negations:
        yield Said("A negation was joined to the word after it.", "否定词与其后的词合并。")
    if stage.kind == "unrecorded":
        n_words = len(steps.stop_words)
        yield Said(f"We removed {n_words:,} listed stop words.", f"去除了 {n_words:,} 个停用词。")
    elif "stop_words" not in stage.options and steps.stop_words - {
        *stage.options.get("extra_stop_words", ())
    }:
        yield Said(
            "We removed the very common words on Ladle's stop list.",
            "去除了 Ladle 内置停用词表中的常用词。",
        )
    elif not stage.options.get("stop_words"):
        yield Said("No standard stop list was used.", "未使用通用停用词表。")
    if (n := steps.min_length) > 1:
        but = Said(", except listed Chinese words of one character", "（内置词表中的单字词除外）")
        but = but if steps.wanted >= SINGLE_WORDS else Said()
        yield Said(
            f"Words shorter than {n} characters were removed{but.en}.",
            f"去除了短于 {n} 个字符的词{but.zh}。",
        )


def _replacing(steps: TextSteps, history: History) -> Iterator[Said]:
    told_elsewhere = {*history.replacements(), *map(phrase_of, steps.pairs)}
    pairs = [(word, to) for word, to in steps.replacements if word not in told_elsewhere]
    if joined := [(word, to) for word, to in pairs if to]:
        yield _counted_as(joined)
    if dropped := [word for word, to in pairs if not to]:
        yield _dropped(dropped)


def _counted_as(pairs: Sequence[tuple[str, str]]) -> Said:
    english = listed([f"{word} as {to}" for word, to in pairs]).en
    chinese = listed([f"“{word}”计为“{to}”" for word, to in pairs]).zh
    return Said(f"We counted {english}.", f"将{chinese}。")


def _dropped(words: Sequence[str]) -> Said:
    said = listed(words)
    return Said(f"These words were dropped: {said.en}.", f"删除了以下词：{said.zh}。")


def size_of(documents: int, tokens: int, words: int) -> Said:
    return Said(
        f"{documents:,} documents, {tokens:,} tokens and a vocabulary of {words:,} words.",
        f"{documents:,} 篇文档，{tokens:,} 个词次，词表含 {words:,} 个词。",
    )


def _size(stage: Stage) -> Said:
    size = size_of(stage.documents, stage.tokens, stage.vocabulary)
    return Said(f"The corpus had {size.en}", f"语料共 {size.zh}")


def _fit(model: Model, stage: Stage, n_sweeps: int, was_stopped: bool) -> Iterator[Said]:
    given = stage.parameters
    n_topics, seed = given["n_components"], given["random_state"]
    yield Said(
        f"We fitted {_LDA.en} with {n_topics} topics by {_GIBBS.en} in Ladle {stage.version}, "
        f"with seed {seed}.",
        f"使用 Ladle {stage.version}，以{_GIBBS.zh}拟合含 {n_topics} 个主题的{_LDA.zh}模型，"
        f"随机种子为 {seed}。",
    )
    if keywords := given["keywords"]:
        book, weight = (
            "; ".join(f"{n}: {', '.join(words)}" for n, words in keywords.items()),
            given["keyword_weight"],
        )
        times = Said(f"{decimal(weight)} times ", f"的 {decimal(weight)} 倍")
        times = Said() if weight == 1 else times
        yield Said(
            f"Keywords steered {len(keywords)} of the topics ({book}). In its topic, each keyword "
            f"had a prior count equal to {times.en}its frequency in the corpus.",
            f"其中 {len(keywords)} 个主题由关键词引导（{book}），"
            f"每个关键词在其主题中的先验计数等于其语料词频{times.zh}。",
        )
    is_steadied = model.settings.steadies_small_corpora
    trust = evidence(stage.tokens, stage.vocabulary) if is_steadied else 1.0
    yield _start(model, n_topics, bool(keywords), stage.documents, trust)
    yield _priors(given)
    if trust < 1 and (
        given["doc_topic_prior"] is None or given["topic_word_prior"] in (None, "per_word")
    ):
        yield Said(
            "As the corpus is small, learned priors were shrunk towards alpha = 1/K and eta = 0.1, "
            f"with a weight of {decimal(trust, 2)} on the learned values.",
            "由于语料较小，估计的先验向 α = 1/K、η = 0.1 收缩，"
            f"估计值的权重为 {decimal(trust, 2)}。",
        )
    if was_stopped:
        yield Said(
            f"The run was interrupted after {n_sweeps:,} sweeps.",
            f"采样在 {n_sweeps:,} 轮迭代后中断。",
        )
    elif not given["tol"]:
        yield Said(
            f"The chain ran a fixed number of {n_sweeps:,} sweeps.",
            f"采样按预先设定进行了 {n_sweeps:,} 轮迭代。",
        )
    elif n_sweeps == given["max_iter"]:
        yield Said(
            f"The chain ran {n_sweeps:,} sweeps, the most allowed.",
            f"采样进行了 {n_sweeps:,} 轮迭代，达到设定的上限。",
        )
    else:
        yield Said(
            f"The chain ran {n_sweeps:,} sweeps over the corpus; burn-in ended when the log joint "
            f"probability per token changed by less than {decimal(given['tol'])} per sweep.",
            f"采样共 {n_sweeps:,} 轮迭代；每词次的对数联合概率每轮变化小于 {decimal(given['tol'])} "
            "时结束预烧期。",
        )


def _start(model: Model, n_topics: int, has_keywords: bool, n_documents: int, trust: float) -> Said:
    if model.history.began_from_model:
        return Said(
            "The chain started from the topics of an earlier model.",
            "以先前一个模型的主题为初始状态。",
        )
    if not (n_starts := len(model.run.start_words)):
        if has_keywords:
            return Said("The other topics started at random.", "其余主题随机初始化。")
        return Said("The chain started at random.", "初始状态为随机分配。")
    chains = "one short chain" if n_starts == 1 else f"{n_starts} short chains"
    if has_keywords:
        crossed = Said(
            ", which were crossed in pairs, merging free topics by the gain in the log joint",
            "，两两交叉，并按对数联合概率的增益合并自由主题",
        )
        crossed = crossed if n_starts > 1 else Said()
        return Said(
            f"The chain's start came from a search with {chains}{crossed.en}.",
            f"初始状态由搜索得到：运行 {n_starts} 条短链{crossed.zh}。",
        )
    crossed = Said(
        ", and they were crossed in pairs and merged down again until one was left",
        "，再两两交叉、合并，直至只剩一条",
    )
    if count_finalists(n_starts, trust, n_documents, n_topics) > 1:
        crossed = Said(
            ", and documents were then grouped by k-means on their mixes in the chains",
            "，再按文档在各链中的主题分布做 k 均值聚类",
        )
    crossed = crossed if n_starts > 1 else Said()
    return Said(
        f"The chain's start came from a search: {chains} of {2 * n_topics} topics "
        f"{'was' if n_starts == 1 else 'were'} merged down to {n_topics} by the gain in the log "
        f"joint{crossed.en}.",
        f"初始状态由搜索得到：{n_starts} 条各含 {2 * n_topics} 个主题的短链，"
        f"按对数联合概率的增益合并为 {n_topics} 个主题{crossed.zh}。",
    )


def _priors(given: Mapping[str, Any]) -> Said:
    names = {
        "doc_topic_prior": Said("The document-topic prior, alpha,", "文档-主题先验 α "),
        "topic_word_prior": Said("The topic-word prior, eta,", "主题-词先验 η "),
    }
    said = []
    for key in filter(given.__contains__, names):
        name, value = names[key], given[key]
        is_alpha = key == "doc_topic_prior"
        each = Said(" for each topic", "逐主题") if is_alpha else Said(" for each word", "逐词")
        if value is None or value == "per_word":
            each = each if is_alpha or value else Said()
            how = Said(
                f"learned{each.en} by fixed-point iteration (Minka, 2000)",
                f"用不动点迭代（Minka, 2000）{each.zh}估计",
            )
        elif isinstance(value, int | float):
            how = Said(f"fixed at {decimal(value)}", f"固定为 {decimal(value)}")
        else:
            how = Said(f"fixed at a value given{each.en}", f"{each.zh}给定")
        said.append(Said(f"{name.en} was {how.en}.", f"{name.zh}{how.zh}。"))
    return together(said)


def _imported(stage: Stage) -> Said:
    n_topics = stage.parameters["n_components"]
    return Said(
        f"The model is {_LDA.en} with {n_topics} topics. We imported its assignments and priors "
        f"into Ladle {stage.version} from a Gibbs state in the format of MALLET (McCallum, 2002), "
        "which doesn't record how the texts were prepared or how long it was sampled.",
        f"模型为含 {n_topics} 个主题的{_LDA.zh}，其主题分配和先验由 MALLET（McCallum, 2002）"
        f"格式的状态文件导入 Ladle {stage.version}；该文件未记录文本的预处理方式和迭代轮数。",
    )


def _unrecorded(model: Model, summary: Mapping[str, Any], n_sweeps: int) -> Said:
    size = size_of(summary["documents"], summary["tokens"], summary["vocabulary"])
    n_topics = model.n_topics - sum(done.n_gained for done in model.history.refinements)
    return Said(
        f"The corpus now has {size.en} The model is {_LDA.en} with {n_topics} topics, after "
        f"{n_sweeps:,} sweeps of {_GIBBS.en} in an earlier release of Ladle. That kept no record "
        "of further options, added documents or an import, so check this against your own notes.",
        f"语料现有 {size.zh}模型为含 {n_topics} 个主题的{_LDA.zh}，由 Ladle "
        f"的早期版本以{_GIBBS.zh}迭代 {n_sweeps:,} 轮得到。"
        "该版本未记录其他选项、追加的文档或导入操作，请对照自己的记录核实。",
    )


def _refined(done: Refinement) -> list[Said]:
    numbers = dict(done.moved)
    chinese = [
        *(
            f"将主题 {'、'.join(f'{k}（{done.labels[k]}）' for k in group)}合并为主题 "
            f"{numbers.get(group[0], group[0])}。"
            for group in done.merged
        ),
        *(f"主题 {topic} 改为 {number} 号。" for topic, number in done.moved),
        *(
            f"将主题 {k}（{done.labels[k]}）拆分为主题 {numbers.get(k, k)} 和 {new}。"
            for k, new in done.split
        ),
        _dropped(done.dropped_words).zh * bool(done.dropped_words),
        _counted_as(done.synonyms).zh * bool(done.synonyms),
    ]
    kept_apart = Said(
        "A merged topic is the sum of its parts, which the sampler kept apart.",
        "合并后的主题为各部分之和，采样时各部分仍分开计数。",
    )
    said = Said(f"We then refined the model. {done}", "随后对模型作了调整。" + "".join(chinese))
    return [said, kept_apart] if done.merged else [said]


def _added(before: Stage, stage: Stage) -> list[Said]:
    if "split" not in stage.options:  # on record only with added documents
        return []
    size = size_of(stage.documents, stage.tokens, stage.vocabulary)
    if before.kind == "unrecorded":
        return [
            Said(
                f"We then added documents, which made {size.en}", f"随后追加了文档，共计 {size.zh}"
            )
        ]
    n_added, n_words = stage.documents - before.documents, stage.vocabulary - before.vocabulary
    cut = Said()
    if split := stage.options["split"]:
        cut = Said(f" (passages of about {split} words)", f"（约 {split} 词的段落）")
    return [
        Said(
            f"We then added {n_added:,} documents{cut.en}, which brought {n_words:,} new words "
            f"and made {size.en}",
            f"随后追加 {n_added:,} 篇文档{cut.zh}，新增 {n_words:,} 个词，共计 {size.zh}",
        )
    ]


def _sampled_on(stage: Stage, n_sweeps: int, was_stopped: bool) -> Said:
    how, changes = Said(), [(n, value) for n, value in stage.parameters.items() if n in _SETTINGS]
    if changes:
        english = ", ".join(f"{_SETTINGS[name].en} set to {value}" for name, value in changes)
        chinese = "，".join(f"{_SETTINGS[name].zh}设为 {value}" for name, value in changes)
        how = Said(f", with {english}", f"（{chinese}）")
    until = Said(", until it was interrupted", "后中断") if was_stopped else Said()
    went_on = Said(
        f"From its last state, Ladle {stage.version} ran {n_sweeps:,} more "
        f"sweeps{how.en}{until.en}.",
        f"用 Ladle {stage.version} 从上一状态继续迭代 {n_sweeps:,} 轮{how.zh}{until.zh}。",
    )
    return together([went_on, _priors(stage.parameters)])


def _estimates(model: Model) -> Iterator[Said]:
    if model.run.sweep and (partitions := model.settings.partitions) != 1:
        yield Said(
            f"The last run sampled in {partitions} partitions of the documents and words (Yan et "
            "al., 2009).",
            f"最后一次采样把文档和词各分为 {partitions} 个分区（Yan et al., 2009）。",
        )
    alpha, eta = (
        Said(str(prior), str(prior).replace("summing to", "合计"))
        for prior in (model.alpha, model.eta)
    )
    states = Said("come from the last state", "取自最后一个状态")
    if model.n_states > 1:
        states = Said(
            f"average {model.n_states} states of the chain", f"取链上 {model.n_states} 个状态的平均"
        )
    yield Said(
        f"Estimates {states.en}, with alpha {alpha.en} and eta {eta.en}.",
        f"估计值{states.zh}，最终 α 为 {alpha.zh}，η 为 {eta.zh}。".replace("为 合计", "合计"),
    )
    yield Said(
        "Coherence is the mean NPMI (Bouma, 2009) of each topic's ten top words.",
        "一致性为各主题前十个词两两之间 NPMI（Bouma, 2009）的均值。",
    )
