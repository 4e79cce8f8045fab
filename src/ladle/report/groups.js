// Shares by group and over time, and differences between groups.

function showPrevalence() {
  const { name, labels, positions, period, units, clusters, documents: counts, ...tables } = groupings[$("grouping").value];
  const [mean, low, high] = [tables.mean[chosen], tables.low[chosen], tables.high[chosen]];
  const title = `${titleOf(chosen)}, by ${period && period !== name ? `${period} of ${name}` : name}`;
  const names = labels.map((text, n) => (period === "decade" && n < positions.length ? `${text}s` : text));
  // One cluster gives no interval, and to draw it from 0 to 100% would flatten all the others.
  const bounds = (values) => values.map((value, n) => (clusters[n] > 1 ? value : null));
  const dated = (values) => values.slice(0, positions.length);
  const noteOn = (n) => `${percent(mean[n])} (n = ${counts[n]}${clusters[n] > 1 ? "" : ", no interval"})`;
  const chart = positions
    ? lineChart(widthOf("prevalence-chart"), title, {
      xs: positions, ys: dated(mean), low: dated(bounds(low)), high: dated(bounds(high)), xLabels: names,
      format: (share) => `${+(100 * share).toPrecision(6)}%`,
      notes: dated(names).map((text, n) => `${text}: ${noteOn(n)}`),
    })
    : barChart(Math.min(820, widthOf("prevalence-chart")), title, labels.map((text, n) => (
      { name: text, value: mean[n], low: bounds(low)[n], high: bounds(high)[n], note: noteOn(n) }
    )).sort((a, b) => (labels.every((text) => !isNaN(text) || text === "(missing)") ? a.name - b.name : b.value - a.value)));
  showChart($("prevalence-chart"), `topic-${chosen}-prevalence`, chart);
  $("prevalence-note").textContent = `The mean share among each group's documents, with a 95% interval that treats the ${units} as independent and the topics as known. Nothing is held equal here, so a gap between groups may come from something else, such as when they wrote.`;
  const line = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  $("prevalence-table").replaceChildren(line("th", [name, "Documents", "Mean share", "95% interval"]),
    ...names.map((text, n) => line("td", [text, String(counts[n]), percent(mean[n]),
      clusters[n] > 1 ? `${percent(low[n])} to ${percent(high[n])}` : "none"])));
}

// Those that can be tested come first, the most precise at the head.
function comparisons() {
  const error = (rows) => (rows[0][1] === null ? Infinity : rows.reduce((sum, row) => sum + row[1], 0));
  return data.differences.flatMap((difference) => difference.terms
    .toSorted((a, b) => error(a[1]) - error(b[1]) || 0)
    .map(([term, rows]) => ({ ...difference, term, rows,
      title: difference.reference === null ? term : `${difference.by}: ${term} minus ${difference.reference}` })));
}

function showDifferences() {
  const { title, term, rows, description, cautions } = comparisons()[$("comparison").value];
  const isClear = (k) => rows[k][5] !== null && rows[k][5] < 0.05;
  const n = [...rows.keys()].filter(isClear).length;
  $("difference-verdict").textContent = rows[0][1] === null ? "This comparison can't be tested."
    : `${n ? `${n} of ${rows.length} topics differ` : "No topic differs"} by more than chance would explain (q < 0.05).`;
  $("difference-note").replaceChildren(`${description} `, html("span", { class: "warning" }, cautions.join(" ")));
  const order = [...rows.keys()].sort((a, b) => rows[b][0] - rows[a][0]);
  const chart = dotChart(Math.min(900, widthOf("difference-chart")), `${title}, in percentage points`, order.map((k) => {
    const [value, , low, high] = rows[k].map((number) => (number === null ? null : 100 * number));
    return { name: titleOf(k), value, low, high, isClear: isClear(k) };
  }));
  showChart($("difference-chart"), "differences", chart, [
    ["topic", "name", "term", "estimate", "std_error", "low", "high", "p_value", "q_value"],
    ...rows.map((row, k) => [k, nameOf(k), term, ...row.map((number) => number ?? "")]),
  ]);
}

