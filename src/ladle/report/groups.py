"""The page's shares by group and over time, and the differences between groups."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ladle.corpus import Corpus
from ladle.errors import LadleError
from ladle.evaluate import prevalence, refits
from ladle.evaluate.dates import AmbiguousDatesError
from ladle.evaluate.effects import FEW_CLUSTERS, HOLDS_FROM, SIGNIFICANT, Question, effects
from ladle.evaluate.prevalence import Groups
from ladle.evaluate.variables import (
    MOST_EXAMINED,
    Clusters,
    clusters_of,
    column_of,
    leading_columns,
    nested_column,
    ranks_of,
    repeating_columns,
)
from ladle.ingest.intake import SOURCE
from ladle.model import Floats, Model
from ladle.report import commands
from ladle.report.language import Said, listed

_MOST_COLUMNS, _MOST_CATEGORIES, _MOST_CELLS = 12, 50, 100_000
_MOST_COMPARED, _MOST_LEVELS = 4, 25  # columns whose differences are shown unasked
_N_REFITS = 3
_PERIODS = {"day": "日", "month": "月", "quarter": "季度", "year": "年", "decade": "年代"}
_STEPS = {"day": "天", "month": "个月", "year": "年"}
_FORMS = {"time": "平滑曲线", "number": "线性项", "category": "分类变量"}


class Shown(NamedTuple):
    groups: Groups
    clusters: Clusters


def chosen(
    model: Model, cluster: Any = "auto", asked: str | None = None
) -> tuple[list[Shown], list[Said]]:
    """The columns that are worth showing, times first; and why any are left out."""
    corpus, notes = model.require_documents("differences between groups").corpus, list[Said]()
    default, is_auto = clusters_of(corpus, cluster), isinstance(cluster, str) and cluster == "auto"
    usable = sorted(_usable(corpus, notes), key=lambda groups: groups.positions is None)
    shown: list[Shown] = []
    left_out: list[str] = []
    cells, repeating = 0, repeating_columns(model) if usable else {}
    for groups in usable:
        cells += len(groups.labels) * model.n_topics
        if shown and (len(shown) == _MOST_COLUMNS or cells > _MOST_CELLS):
            left_out.append(repr(groups.name))
            continue
        # Unasked, take the careful choice: the coarsest cluster.
        is_free = is_auto and groups.positions is None and groups.name != asked
        nested = nested_column(repeating, groups.codes, default) if is_free else None
        shown.append(Shown(groups, clusters_of(corpus, nested) if nested else default))
    if left_out:
        names = listed(left_out, 10)
        notes.append(
            Said(
                f"Shares by {names.en} are left out for room; ladle prevalence gives them.",
                f"因篇幅所限，未列出按 {names.zh} 分组的占比；可用 ladle prevalence 查看。",
            )
        )
    return shown, notes


def contents(
    model: Model, question: Question, every_column: bool, n_jobs: int | None
) -> dict[str, Any]:
    corpus = model.require_documents("differences between groups").corpus
    # A column that the user named must be right, even where the page could do without it.
    for given in (
        [question.controls] if isinstance(question.controls, str) else question.controls or ()
    ):
        column_of(corpus, given, "A control")
    default = clusters_of(corpus, question.cluster)
    asked = None if question.by is None else str(column_of(corpus, question.by, "by").name)
    shown, notes = chosen(model, question.cluster, asked) if every_column else ([], [])
    time = [groups.name for groups, _ in shown if groups.positions][:1]
    others = cache(lambda: list(refits.refits(model, _N_REFITS, n_jobs)))
    differences = [] if asked is None else [_difference(model, question, others)]
    for groups, clusters in shown:
        is_comparable = groups.positions is None and len(groups.labels) <= _MOST_LEVELS
        if asked is None and is_comparable and len(differences) < _MOST_COMPARED:
            n_known = len(groups.labels) - (groups.labels[-1] == prevalence.MISSING)
            own = Question(
                groups.name,
                time if question.controls is None else question.controls,  # time is held equal
                question.cluster if clusters.name == default.name else clusters.name,
                groups.labels[np.bincount(groups.codes)[:n_known].argmax()],
            )
            try:
                differences.append(_difference(model, own, others))
            except LadleError as error:
                notes.append(
                    Said(
                        f"Differences by {groups.name} are not shown. {error}",
                        f"未能检验按“{groups.name}”分组的差异。{error}",
                    )
                )
    groupings = [_grouping(model, *each) for each in shown]
    return {"groupings": groupings, "differences": differences, "notes": notes}


def title_of(groups: Groups) -> Said:
    """What a chart is by. A column called year, put into decades, is by decade."""
    if groups.period in (None, groups.name.lower()):
        return Said(groups.name, groups.name)
    period = Said(str(groups.period), _PERIODS[str(groups.period)])
    if groups.name.lower() in ("year", "date", "年", "年份", "日期"):
        return period
    return Said(f"{period.en} of {groups.name}", f"{groups.name}（{period.zh}）")


def labels_of(groups: Groups) -> list[Any]:
    is_decade = groups.period == "decade"
    return [
        f"{label}s" if is_decade and isinstance(label, int) else label for label in groups.labels
    ]


def _units(name: str | None) -> Said:
    chinese = {None: "各篇文档", SOURCE: "各篇原始文档"}.get(name, f"“{name}”的各个取值")
    return Said(Clusters(name, np.empty(0, np.int64)).units, chinese)


def _usable(corpus: Corpus, notes: list[Said]) -> Iterator[Groups]:
    """Columns of dates, or of a few categories. `notes` gets why any of dates is left out."""
    if (n_columns := len(corpus.metadata.columns)) > len(leading_columns(corpus)):
        notes.append(
            Said(
                f"Only the first {MOST_EXAMINED} of the {n_columns:,} columns were examined. "
                "To compare by another, name it with --by.",
                f"{n_columns:,} 列中只检查了前 {MOST_EXAMINED} 列。"
                "如需按其他列比较，请用 --by 指定。",
            )
        )
    for name in leading_columns(corpus):
        column = corpus.metadata[name]
        if name == SOURCE and corpus.facts.get("split"):
            continue
        try:
            groups = prevalence.group(column)
        except AmbiguousDatesError as error:
            notes.append(
                Said(
                    str(error), f"“{name}”列的日期不明确（分不清月和日，或缺少年份），因此未作图。"
                )
            )
            continue
        if groups.positions is None:
            is_few = 1 < len(groups.labels) <= min(_MOST_CATEGORIES, len(corpus) / 2)
            if is_few and all(len(str(label)) <= 80 for label in groups.labels):
                yield groups
        elif len(groups.positions) > 60:
            yield prevalence.group(column, "decade")
        elif len(groups.positions) > 1:
            yield groups


def _grouping(model: Model, groups: Groups, clusters: Clusters) -> dict[str, Any]:
    shares = prevalence.shares_by(model, groups.codes, clusters)
    metadata = model.require_documents("groups").corpus.metadata
    column = metadata[groups.name]
    known = [label for label in groups.labels if label != prevalence.MISSING]
    return {
        "name": groups.name,
        "title": title_of(groups),
        "values": list(map(str, groups.labels)),
        "labels": list(map(str, labels_of(groups))),
        "positions": groups.positions,
        "runs": groups.positions and prevalence.stretches(groups.positions),
        "command": commands.prevalence(groups.name, groups.period, clusters.name)
        if clusters.name in (None, *metadata)
        else None,
        "isOrdered": bool(getattr(column.dtype, "ordered", False)) or ranks_of(known) is not None,
        "units": _units(clusters.name),
        "documents": shares.documents.tolist(),
        "clusters": shares.clusters.tolist(),
    } | {name: _listed(getattr(shares, name).T.round(9)) for name in ("mean", "low", "high")}


def _listed(table: Floats) -> list[list[float | None]]:
    return [[None if np.isnan(value) else value for value in row] for row in table.tolist()]


def _command(question: Question, facts: dict[Any, Any], n_seeds: int) -> str | None:
    """None if Python gave values, which the command line can't name."""
    controls = [question.controls] if isinstance(question.controls, str) else question.controls
    given = [question.by, *(controls or ()), *([question.cluster] if facts["cluster"] else ())]
    if not all(isinstance(column, str) for column in given):
        return None
    return commands.effects(
        facts["by"], facts["controls"], facts["cluster"], facts["reference"], n_seeds
    )


def _difference(
    model: Model, question: Question, others: Callable[[], list[Model]]
) -> dict[str, Any]:
    """For each term, a row for each topic; null where it can't be tested."""
    table = effects(model, question)
    if (table["q_value"] < SIGNIFICANT).any() and refits.are_cheap(model):
        table = refits.with_holds(table, model, question, others())
    n_refits = _N_REFITS if "holds" in table else 0
    numbers = table.loc[:, "estimate":].to_numpy()
    terms, facts = table["term"].unique().tolist(), table.attrs
    rows = [[None if x != x else float(f"{x:.6g}") for x in row] for row in numbers.tolist()]
    return {
        "by": facts["by"],
        "reference": facts["reference"],
        "description": Said(facts["description"], _chinese_description(facts)),
        "cautions": Said(" ".join(facts["cautions"]), "".join(_chinese_cautions(facts))),
        "command": _command(question, facts, n_refits),
        "refits": n_refits,
        "holdsFrom": HOLDS_FROM,
        "columns": table.columns.tolist(),
        "terms": [[term, rows[place :: len(terms)]] for place, term in enumerate(terms)],
    }


def _chinese_description(facts: dict[Any, Any]) -> str:
    by, (empty, missing) = facts["by"], facts["left_out"].values()
    what = (
        f"“{by}”每增加一{_STEPS.get(facts['unit'], '个单位')}时主题占比的变化"
        if facts["reference"] is None
        else f"主题在“{by}”某一组中的占比，减去它在“{facts['reference']}”组中的占比"
    )
    controls = zip(facts["controls"], facts["control_kinds"], strict=True)
    held = "、".join(f"“{name}”（{_FORMS[kind]}）" for name, kind in controls)
    return (
        f"每个估计值是{what}。"
        + (f"控制了{held}，此外未控制其他变量。" if held else "未控制任何变量。")
        + (
            f"95% 置信区间假定{_units(facts['cluster']).zh}（共 {facts['clusters']:,} 个）"
            "相互独立，且主题已知。"
        )
        + f"共使用 {facts['documents']:,} 篇文档"
        + (
            f"；剔除了 {empty:,} 篇无可用词的和 {missing:,} 篇有缺失值的"
            if empty or missing
            else ""
        )
        + "。"
    )


def _chinese_cautions(facts: dict[Any, Any]) -> Iterator[str]:
    if name := facts["likelier_cluster"]:
        yield (
            f"“{name}”的每个取值只属于一组且含多篇文档，这些文档并不独立。宜用 --cluster-by "
            "按它聚类，否则区间可能过窄。"
        )
    if facts["untested"]:
        yield f"以下各组只有一个独立单位，无法检验：{listed(facts['untested'], 10).zh}。"
    if facts["few_clusters"]:
        yield (
            f"以下各组的独立单位少于 {FEW_CLUSTERS} 个，检验力弱，区间也较粗略："
            f"{listed(facts['few_clusters'], 10).zh}。"
        )
