// Shares by group and over time, and differences between groups.

const prevalenceNote = ({ description }) => pick(description);
const commandNote = ({ command }) => (command ? say("From the command: {command}", { command }) : "");

function showCommand(id, { command }) {
  $(id).hidden = !command;
  $(id).querySelector("code").textContent = command ?? "";
}

function showPrevalence() {
  const { chosen } = state;
  const grouping = groupings[$("grouping").value];
  const { title, labels, positions, runs, isOrdered, clusters, documents: counts, ...tables } = grouping;
  const [mean, low, high] = [tables.mean[chosen], tables.low[chosen], tables.high[chosen]];
  const called = labels.map((text) => (text === "(missing)" ? say("(missing)") : text));
  const [by, meanShare] = [pick(title), say("Mean share")];
  const dated = (values) => values.slice(0, positions.length);
  const noteOn = (n) => `${percent(mean[n])} (n = ${counts[n]})`;
  const texts = {
    title: say("{chosen}, by {by}", { chosen: headingOf(chosen), by }),
    axis: positions ? by : meanShare,
    upright: meanShare,
    caption: (positions ? say("The band is a 95% interval.") : say("Lines are 95% intervals; n counts documents."))
      + (clusters.includes(1) ? say(" A group with one independent unit has none.") : "")
      + (runs?.length > 1 ? say(" The line breaks where there are no documents.") : ""),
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
  $("prevalence-table").replaceChildren(line("th", [by, say("Documents"), meanShare, say("95% interval")]),
    ...called.map((text, n) => line("td", [text, String(counts[n]), percent(mean[n]),
      clusters[n] > 1 ? `${percent(low[n])} – ${percent(high[n])}` : say("none")])));
}

const MOST_HEAT_CELLS = 2500;

function showHeatMap() {
  const grouping = groupings[$("grouping").value];
  const { title, labels, mean } = grouping;
  const peak = mean.map((shares) => Math.max(...shares));
  const shown = [...topics.keys()].sort((a, b) => peak[b] - peak[a]).slice(0, Math.min(100, MOST_HEAT_CELLS / labels.length));
  // Topics that peak in the same group stand together.
  shown.sort((a, b) => mean[a].indexOf(peak[a]) - mean[b].indexOf(peak[b]));
  const texts = {
    title: say("Mean share (%), by {by}", { by: pick(title) }),
    caption: shown.length < topics.length ? say("These are the {n} topics with the highest shares.", { n: shown.length }) : "",
  };
  const columns = labels.map((text) => (text === "(missing)" ? say("(missing)") : text));
  const rows = shown.map((k) => ({ name: titleOf(k), values: mean[k] }));
  showChart("heat-map", { name: `all topics by ${title[0]}`, notes: [commandNote(grouping)] }, (width) => heatMap(width, texts, columns, rows));
}

const comparisons = data.differences.flatMap((difference) => {
  const { by, reference, terms } = difference;
  return terms.map(({ term, ...found }) => ({
    ...difference, ...found, term,
    title: reference === null ? [term, term] : inBoth("{by}: {term} minus {reference}", { by, term, reference }),
  }));
});

function fillGroupMenus() {
  fillMenu("grouping", groupings.map(({ title }, n) => html("option", { value: n }, pick(title))));
  fillMenu("comparison", comparisons.map(({ title }, n) => html("option", { value: n }, pick(title))));
}

function seedNote(refits, shaky) {
  const comma = say(", ");
  if (!refits && data.offersRefits) return "";
  if (!refits && data.keeping) return say(" This was not checked with other seeds.");
  if (!refits) return say(" This was not checked with other seeds: use ladle effects --seeds 3.");
  if (!shaky.length) return say(" Each of them holds in most of {refits} fits with other seeds.", { refits });
  return say(" Those marked ⚠ don't hold in most of {refits} fits with other seeds: topic {comma}.", { refits, comma: shaky.join(comma) });
}

const MOST_IN_WORDS = 3;

// Only findings that are clear, and that hold with other seeds if those were tried.
function inWords({ by, term, reference, tests, clear, shaky }) {
  const findings = clear.filter((k) => !shaky.includes(k)).sort((a, b) => Math.abs(tests[b][0]) - Math.abs(tests[a][0]));
  const about = (sign) => findings.filter((k) => Math.sign(tests[k][0]) === sign).slice(0, MOST_IN_WORDS).map((k) => `“${nameOf(k)}”`).join(say(", "));
  const [more, less] = [about(1), about(-1)];
  const sentences = reference === null ? [
    more && say("The higher {by} is, the more of a text is about {more}.", { by, more }),
    less && say("The lower {by} is, the more of a text is about {less}.", { by, less }),
  ] : [
    more && say("The group {term} writes more than {reference} about {more}.", { term, reference, more }),
    less && say("The group {term} writes less than {reference} about {less}.", { term, reference, less }),
  ];
  return sentences.filter(Boolean).join(" ");
}

function showDifferences() {
  const comparison = comparisons[$("comparison").value];
  const { title, term, headline, tests, description, cautions, columns, refits, clear, shaky } = comparison;
  const isTested = tests[0][1] !== null;
  const verdict = pick(headline) + (clear.length ? seedNote(refits, shaky) : "");
  $("difference-verdict").textContent = verdict;
  $("difference-in-words").textContent = inWords(comparison);
  showCommand("difference-command", comparison);
  $("difference-note").replaceChildren(`${pick(description)} `, html("span", { class: "warning" }, pick(cautions)));
  const dots = [...tests.keys()].sort((a, b) => tests[b][0] - tests[a][0]).map((k) => {
    const [value, , low, high] = tests[k].map((number) => (number === null ? null : 100 * number));
    const tip = `${+value.toPrecision(2)}${low === null ? "" : ` (${+low.toPrecision(2)}, ${+high.toPrecision(2)})`}`;
    return { name: `${shaky.includes(k) ? "⚠ " : ""}${titleOf(k)}`, value, low, high, isClear: clear.includes(k), tip };
  });
  const texts = {
    title: pick(title),
    axis: say("Difference in share, in percentage points"),
    caption: isTested ? say("Lines are 95% intervals. A filled dot has q below 0.05.")
      : say("These differences have no intervals, and may be chance."),
  };
  const about = { name: `differences ${title[0]}`, notes: [verdict, pick(description), pick(cautions), commandNote(comparison)] };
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

function showTrends() {
  for (const way of data.trend ? ["rising", "falling"] : []) {
    const items = data.trend[way].map(([k, caution]) =>
      html("li", { class: k === state.chosen ? "keyword" : "" }, linkTo(k), " ", html("span", { class: "warning" }, pick(caution))));
    $(way).replaceChildren(...(items.length ? items : [html("li", { class: "note" }, say("none"))]));
  }
}
