// The page: its state is the chosen topic, the names, and what the controls hold.

const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const { topics, documents, groupings } = data;
const timeline = groupings[0]?.positions ? groupings[0] : null;
const storageKey = `ladle-names-${data.key}`;
const widthOf = (id) => Math.max(300, $(id).clientWidth);
let chosen = 0;
let typedNames = {};
try {
  typedNames = JSON.parse(localStorage.getItem(storageKey)) ?? {};
} catch {
  // A browser may forbid storage; names then last until the page is closed.
}

const nameOf = (k) => typedNames[k] || topics[k].name;
const foundIn = (topic) => `${Math.round(topic.support * data.starts)} of ${data.starts} starts`;
const titleOf = (k) => `${k} · ${nameOf(k)}`;
const linkTo = (k) => html("a", { href: `#topic-${k}` }, titleOf(k));

function rankedWords(k, relevance, count) {
  const score = ([, inTopic, inCorpus]) => Math.log(inTopic) - (1 - relevance) * Math.log(inCorpus);
  return topics[k].words.toSorted((a, b) => score(b) - score(a)).slice(0, count);
}
const frequent = (k) => rankedWords(k, 1, 7).map(([word]) => word);
// A small topic's list runs on into words that it only has from the prior.
const ownWords = (k, relevance) =>
  rankedWords(k, relevance, 15).filter(([, inTopic, inCorpus]) => inTopic > inCorpus / 2).map(([word]) => word);
const distinctive = (k) => ownWords(k, 0.3).filter((word) => !frequent(k).includes(word)).slice(0, 5);

const isKeyword = (k, word) => topics[k].keywords.includes(word);
const listed = (k, words) => words.flatMap((word, n) =>
  [n ? ", " : "", isKeyword(k, word) ? html("b", { class: "keyword", title: "A keyword" }, word) : word]);

function rename(k, name) {
  typedNames[k] = name.trim();
  try {
    localStorage.setItem(storageKey, JSON.stringify(typedNames));
  } catch {
    // As above.
  }
}

function bindName(input, topic) {
  input.oninput = () => rename(topic(), input.value);
  input.onchange = () => setTimeout(showNames);
}

const largest = Math.max(...topics.map((topic) => topic.share));
const rows = topics.map((topic, k) => {
  const name = html("input", { "aria-label": `Name of topic ${k}` });
  bindName(name, () => k);
  const flag = topic.flags.length ? html("span", { class: "warning", title: topic.flags.join(" ") }, "⚠ ") : [];
  return html("tr", {},
    html("td", { class: "number" }, html("a", { href: `#topic-${k}` }, String(k))),
    html("td", {}, name),
    html("td", { class: "share" }, percent(topic.share), html("span", { class: "bar", style: `width:${percent(topic.share / largest)}` })),
    html("td", { class: "words" }, listed(k, frequent(k))),
    html("td", { class: "words", "data-label": "Distinctive:" }, listed(k, distinctive(k))),
    html("td", { class: "number", "data-label": "Coherence" }, flag, topic.coherence.toFixed(2)),
    data.starts ? html("td", { class: "number", "data-label": "Found in" }, foundIn(topic)) : [],
    timeline ? html("td", {}, sparkline(timeline.positions, timeline.mean[k].slice(0, timeline.positions.length))) : []);
});

function sortTopics(button) {
  const by = button.dataset.sort;
  const now = button.parentNode.getAttribute("aria-sort");
  const ascending = now ? now === "descending" : by === "number" || by === "name";
  const compare = (a, b) =>
    by === "name" ? nameOf(a).localeCompare(nameOf(b)) : by === "number" ? a - b : topics[a][by] - topics[b][by];
  for (const header of document.querySelectorAll("[aria-sort]")) header.removeAttribute("aria-sort");
  button.parentNode.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const order = [...topics.keys()].sort((a, b) => (ascending ? 1 : -1) * compare(a, b));
  $("topic-table").tBodies[0].append(...order.map((k) => rows[k]));
}

const termsOf = (id) => $(id).value.toLowerCase().split(/\s+/).filter(Boolean);

function searchTopics() {
  const terms = termsOf("topic-search");
  rows.forEach((row, k) => {
    const words = [...ownWords(k, 1), ...distinctive(k)];
    const text = `${nameOf(k)} ${words.join(" ")}`.toLowerCase();
    row.hidden = !terms.every((term) => text.includes(term) || term === String(k));
  });
}

function marked(text, words) {
  if (!words.length) return [text];
  const isUnspaced = (word) => /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(word);
  const options = words.toSorted((a, b) => b.length - a.length).map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll("_", "[ _]");
    return isUnspaced(word) ? literal : `(?<![a-z0-9à-ÿа-я])${literal}(?![a-z0-9à-ÿа-я])`;
  });
  return text.split(new RegExp(`(${options.join("|")})`, "iu")).map((part, n) => (n % 2 ? html("mark", {}, part) : part));
}

function showWords() {
  const relevance = Number($("relevance").value);
  const words = rankedWords(chosen, relevance, 15);
  $("relevance-value").value = `(relevance ${relevance.toFixed(2)})`;
  const bars = words.map(([name, value, second]) => (
    { name: isKeyword(chosen, name) ? `★ ${name}` : name, value, second, note: percent(value, 2) }));
  const chart = barChart(widthOf("words"), "Share of this topic (blue) and of all text (grey)", bars);
  showChart($("words"), `topic-${chosen}-words`, chart, [["word", "in_topic", "in_corpus"], ...words]);
}

function showTopic() {
  const topic = topics[chosen];
  rows.forEach((row, k) => row.classList.toggle("chosen", k === chosen));
  for (const id of ["topic-choice", "prevalence-topic"]) if ($(id)) $(id).value = chosen;
  $("topic-name").value = nameOf(chosen);
  $("topic-link").href = `#topic-${chosen}`;
  $("topic-title").textContent = titleOf(chosen);
  $("topic-facts").replaceChildren(`${percent(topic.share)} of all tokens; coherence ${topic.coherence.toFixed(2)}${data.starts ? `; found in ${foundIn(topic)}` : ""}. `,
    topic.keywords.length ? `Steered by the keywords (★) ${topic.keywords.join(", ")}, whose bars include their prior. ` : "",
    html("span", { class: "warning" }, topic.flags.join(" ")));
  showWords();
  $("nearest")?.replaceChildren(...topic.nearest.map(([k, alike]) =>
    html("li", {}, linkTo(k), html("span", { class: "note" }, ` similarity ${alike.toFixed(2)}`))));
  const words = [...ownWords(chosen, 1), ...ownWords(chosen, 0.5)].filter(Boolean);
  $("top-documents")?.replaceChildren(...documents.top[chosen].map(([row, share]) => {
    const [id, excerpt] = documents.rows[row];
    return html("article", {}, html("p", { class: "note" }, `${id} · ${percent(share, 0)} this topic`),
      html("p", { dir: "auto" }, marked(excerpt, words)));
  }));
  $("top-documents")?.scrollTo(0, 0);
  document.querySelectorAll("#map-chart a").forEach((link, k) => link.classList.toggle("chosen", k === chosen));
  if (groupings.length) showPrevalence();
}

function showMap() {
  const width = widthOf("map-chart");
  const height = Math.max(topics.length < 6 ? 300 : 560, (topics.length * 1500) / width);
  const withNames = (width * height) / topics.length > 14000;
  const bubbles = placeBubbles(width, height, data.map, topics.map((topic) => topic.share), withNames);
  showChart($("map-chart"), "map", canvas(width, height, "Map of the topics", bubbles.map(({ x, y, r }, k) =>
    svg("a", { href: `#topic-${k}` }, svg("title", {}, `${titleOf(k)}: ${percent(topics[k].share)}`),
      svg("circle", { cx: x, cy: y, r, class: "bubble" }),
      label(x, y + 4, String(k), "middle", "number"),
      withNames ? label(x, y + Math.max(r, 8) + 14, clip(nameOf(k), 18), "middle") : []))));
}

let searchable;
function matchingDocuments() {
  const terms = termsOf("document-search");
  if (!terms.length) return documents.rows;
  searchable ??= documents.rows.map(([id, excerpt]) => `${id} ${excerpt}`.toLowerCase());
  const isExact = (row) => row[0] === $("document-search").value.trim();
  const found = documents.rows.filter((_, n) => terms.every((term) => searchable[n].includes(term)));
  return found.sort((a, b) => isExact(b) - isExact(a));
}
const pairsOf = (mix) => mix.flatMap((k, n) => (n % 2 ? [] : [[k, mix[n + 1]]]));

function showDocuments() {
  const found = matchingDocuments();
  const shown = found.slice(0, termsOf("document-search").length ? 20 : 4);
  $("document-count").textContent = `Showing ${shown.length} of ${found.length.toLocaleString("en")}`;
  $("document-list").replaceChildren(...shown.map(([id, excerpt, tokens, mix]) => html("article", {},
    html("p", { class: "note" }, `${id} · ${tokens} tokens`),
    html("p", { dir: "auto" }, marked(excerpt, termsOf("document-search"))),
    html("div", { class: "mix" }, !tokens ? "It has no words that the model uses." : pairsOf(mix).map(([k, share]) =>
      html("span", {}, linkTo(k), html("b", {}, ` ${percent(share)}`), html("span", { class: "bar", style: `width:${10 * share}rem` })))))));
}

function showNames() {
  rows.forEach((row, k) => { row.querySelector("input").value = nameOf(k); });
  for (const id of ["topic-choice", "prevalence-topic"]) {
    $(id)?.replaceChildren(...topics.map((_, k) => html("option", { value: k }, titleOf(k))));
  }
  const flagged = topics.flatMap((topic, k) => (topic.flags.length ? html("li", {}, linkTo(k), `: ${topic.flags.join(" ")}`) : []));
  $("flags").replaceChildren(...(flagged.length ? flagged : [html("li", {}, "None is nearly empty, incoherent or a near duplicate.")]));
  if (data.map) showMap();
  if (data.differences.length) showDifferences();
  if (documents) showDocuments();
  showTopic();
}

function showTrace() {
  const trace = data.trace.length > 5 ? data.trace.slice(1) : data.trace; // the random start dwarfs the rest
  const chart = lineChart(widthOf("trace"), "Log joint a token, by sweep; averaged states are shaded", {
    xs: trace.map(([sweep]) => sweep), ys: trace.map(([, value]) => value), format: String, shadeFrom: data.averagingFrom,
  });
  showChart($("trace"), "trace", chart, [["sweep", "log_joint_per_token"], ...data.trace]);
}

function followLink() {
  const k = Number(/^#topic-(\d+)$/.exec(location.hash)?.[1]);
  if (!topics[k]) return;
  chosen = k;
  showTopic();
  $("topic").scrollIntoView();
  $("topic-title").focus({ preventScroll: true });
}

function choose(event) {
  chosen = Number(event.target.value);
  history.replaceState(null, "", `#topic-${chosen}`);
  showTopic();
}

const saveTable = (id, name, makeRows) => $(id)?.addEventListener("click", () => downloadTable(name, makeRows()));
saveTable("save-names", "names.csv", () => [
  ["topic", "name", "words"],
  ...topics.map((_, k) => [k, nameOf(k), rankedWords(k, 1, 10).map(([word]) => word.replace(/\s+/g, "_")).join(" ")]),
]);
saveTable("save-topics", "topic-table.csv", () => [
  ["topic", "name", "share", "frequent", "distinctive", "coherence", "support"],
  ...topics.map((topic, k) => [k, nameOf(k), topic.share, frequent(k).join(" "), distinctive(k).join(" "), topic.coherence, topic.support ?? ""]),
]);
saveTable("save-prevalence", "prevalence.csv", () => {
  const by = groupings[$("grouping").value];
  return [[by.name, "topic", "share", "low", "high", "documents"], ...by.labels.flatMap((text, n) =>
    topics.map((_, k) => [text, k, by.mean[k][n], by.low[k][n], by.high[k][n], by.documents[n]]))];
});
saveTable("save-documents", "matches.csv", () => [
  ["id", "excerpt", "tokens", "top_topic", "share"],
  ...matchingDocuments().map(([id, excerpt, tokens, mix]) => [id, excerpt, tokens, ...(tokens ? mix.slice(0, 2) : ["", ""])]),
]);

$("topic-table").tBodies[0].append(...rows);
$("grouping")?.append(...groupings.map((by, n) => html("option", { value: n }, by.name)));
for (const button of document.querySelectorAll("[data-sort]")) button.onclick = () => sortTopics(button);
bindName($("topic-name"), () => chosen);
$("topic-search").oninput = searchTopics;
$("relevance").oninput = showWords;
$("topic-choice").onchange = choose;
$("prevalence-topic")?.addEventListener("change", choose);
$("comparison")?.append(...comparisons().map(({ title }, n) => html("option", { value: n }, title)));
$("comparison")?.addEventListener("change", showDifferences);
$("grouping")?.addEventListener("change", showPrevalence);
$("document-search")?.addEventListener("input", showDocuments);
addEventListener("hashchange", followLink);
// A link to the topic that is already chosen changes no hash, but should still lead there.
addEventListener("click", (event) => {
  if (event.target.closest("a")?.getAttribute("href") === location.hash) followLink();
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return;
  drawnWidth = innerWidth;
  showNames();
  showTrace();
});
showNames();
showTrace();
followLink();
