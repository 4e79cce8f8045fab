// Shares by group and over time, and differences between groups.

const prevalenceNote = ({ units }) => say(
  `The mean share among each group's documents. The interval is the range that the data can't rule out, if the ${units[0]} are independent and the topics known. Nothing is held equal here, so a gap between groups may come from something else, such as when they wrote.`,
  `图中是各组文档的平均占比。置信区间是数据无法排除的范围，前提是${units[1]}相互独立且主题已知。这里未控制其他变量，组间差距可能另有原因，例如写作时间不同。`);
const commandNote = ({ command }) => (command ? say(`From the command: ${command}`, `对应的命令：${command}`) : "");

function showCommand(id, { command }) {
  $(id).hidden = !command;
  $(id).querySelector("code").textContent = command ?? "";
}

function showPrevalence() {
  const { chosen } = state;
  const grouping = groupings[$("grouping").value];
  const { title, labels, positions, runs, isOrdered, clusters, documents: counts, ...tables } = grouping;
  const [mean, low, high] = [tables.mean[chosen], tables.low[chosen], tables.high[chosen]];
  const called = labels.map((text) => (text === "(missing)" ? say(text, "（缺失）") : text));
  const [by, meanShare] = [say(...title), say("Mean share", "平均占比")];
  const dated = (values) => values.slice(0, positions.length);
  const noteOn = (n) => `${percent(mean[n])} (n = ${counts[n]})`;
  const texts = {
    title: say(`${headingOf(chosen)}, by ${by}`, `${headingOf(chosen)}：按 ${by} 分组`),
    axis: positions ? by : meanShare,
    upright: meanShare,
    caption: (positions ? say("The band is a 95% interval.", "色带为 95% 置信区间。") : say("Lines are 95% intervals; n counts documents.", "横线为 95% 置信区间，n 为文档数。"))
      + (clusters.includes(1) ? say(" A group with one independent unit has none.", "只有一个独立单位的组没有区间。") : "")
      + (runs?.length > 1 ? say(" The line breaks where there are no documents.", "没有文档的时段，曲线断开。") : ""),
  };
  const draw = (width) => (positions
    ? lineChart(width, texts, {
      xs: positions, ys: dated(mean), low: dated(low), high: dated(high), runs, xLabels: dated(called), format: asPercent,
      notes: dated(called).map((text, n) => `${text}: ${noteOn(n)}`),
    })
    : barChart(width, texts, called.map((name, n) => (
      { name, value: mean[n], low: low[n], high: high[n], note: noteOn(n) }
    )).sort((a, b) => (isOrdered ? 0 : b.value - a.value))));
  const about = aboutTopic(chosen, `by ${by}`, [prevalenceNote(grouping), commandNote(grouping)]);
  showChart("prevalence-chart", about, draw, null, positions ? Infinity : 820);
  $("prevalence-note").textContent = prevalenceNote(grouping);
  showCommand("prevalence-command", grouping);
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  $("prevalence-table").replaceChildren(line("th", [by, say("Documents", "文档数"), meanShare, say("95% interval", "95% 置信区间")]),
    ...called.map((text, n) => line("td", [text, String(counts[n]), percent(mean[n]),
      clusters[n] > 1 ? `${percent(low[n])} – ${percent(high[n])}` : say("none", "无")])));
}

// Those that can be tested come first, the most precise at the head.
const comparisons = data.differences.flatMap((difference) => {
  const { by, reference, terms } = difference;
  const error = (tests) => (tests[0][1] === null ? Infinity : tests.reduce((sum, test) => sum + test[1], 0));
  return terms.toSorted((a, b) => error(a[1]) - error(b[1]) || 0).map(([term, tests]) => ({
    ...difference, term, tests,
    title: reference === null ? [term, term] : [`${by}: ${term} minus ${reference}`, `${by}：${term} 减 ${reference}`],
  }));
});

function seedNote(refits, shaky) {
  if (!refits) return say(" This was not checked with other seeds: use ladle effects --seeds 3.", "未用其他随机种子检验：可用 ladle effects --seeds 3。");
  if (!shaky.length) return say(` Each of them holds in most of ${refits} fits with other seeds.`, `换用其他随机种子拟合 ${refits} 次，各项差异在多数情况下仍成立。`);
  return say(` Those marked ⚠ don't hold in most of ${refits} fits with other seeds: topic ${shaky.join(", ")}.`,
    `换用其他随机种子拟合 ${refits} 次，标有 ⚠ 的差异在多数情况下不成立：主题 ${shaky.join("、")}。`);
}

function showDifferences() {
  const comparison = comparisons[$("comparison").value];
  const { title, term, tests, description, cautions, columns, refits, holdsFrom } = comparison;
  const isTested = tests[0][1] !== null;
  const isClear = (k) => tests[k][5] !== null && tests[k][5] < 0.05;
  const n = [...tests.keys()].filter(isClear).length;
  const isShaky = (k) => isClear(k) && refits > 0 && tests[k].at(-1) < holdsFrom;
  const finding = !isTested ? say("This comparison can't be tested.", "这项比较无法检验。")
    : say(`${n ? `${n} of ${tests.length} topics differ` : "No topic differs"} by more than chance would explain (q < 0.05).`,
      `${n ? `${tests.length} 个主题中有 ${n} 个` : "没有主题"}的差异超出偶然所能解释的范围（q < 0.05）。`);
  const verdict = finding + (n ? seedNote(refits, [...tests.keys()].filter(isShaky)) : "");
  $("difference-verdict").textContent = verdict;
  showCommand("difference-command", comparison);
  $("difference-note").replaceChildren(`${say(...description)} `, html("span", { class: "warning" }, say(...cautions)));
  const dots = [...tests.keys()].sort((a, b) => tests[b][0] - tests[a][0]).map((k) => {
    const [value, , low, high] = tests[k].map((number) => (number === null ? null : 100 * number));
    const tip = `${+value.toPrecision(2)}${low === null ? "" : ` (${+low.toPrecision(2)}, ${+high.toPrecision(2)})`}`;
    return { name: `${isShaky(k) ? "⚠ " : ""}${titleOf(k)}`, value, low, high, isClear: isClear(k), tip };
  });
  const texts = {
    title: say(...title),
    axis: say("Difference in share, in percentage points", "占比之差（百分点）"),
    caption: isTested ? say("Lines are 95% intervals. A filled dot has q below 0.05.", "横线为 95% 置信区间，实心点表示 q 值小于 0.05。")
      : say("These differences have no intervals, and may be chance.", "这些差异没有置信区间，可能出于偶然。"),
  };
  const about = { name: `differences ${title[0]}`, notes: [verdict, say(...description), say(...cautions), commandNote(comparison)] };
  showChart("difference-chart", about, (width) => dotChart(width, texts, dots),
    [columns, ...tests.map((test, k) => [k, nameOf(k), term, ...test])], 900);
}

offerTable("save-prevalence", () => {
  const by = groupings[$("grouping").value];
  const own = ["topic", "share", "low", "high", "documents", "name"];
  return [{ name: `shares by ${by.title[0]}`, notes: [prevalenceNote(by), commandNote(by)] }, [
    [own.includes(by.title[0]) ? `${by.title[0]}_input` : by.title[0], ...own],
    ...by.values.flatMap((text, n) => topics.map((_, k) => [text, k, by.mean[k][n], by.low[k][n], by.high[k][n], by.documents[n], nameOf(k)])),
  ]];
});
