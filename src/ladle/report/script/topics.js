// The table of topics, and its search.

const timeline = groupings[0]?.positions ? groupings[0] : null;
const levelOf = (level) => ({ low: say("low"), medium: say("medium"), high: say("high") })[level];
const coherenceOf = ({ coherence }) => coherence?.toFixed(2) ?? say("unknown");
const reliabilityOf = ({ figure, level }) => `${figure} ${levelOf(level)}`;

// Each is a word, its share of the topic, and its share of all text.
function rankedWords(k, relevance, count) {
  const { list, counts, tokens, shown } = data.words;
  const [places, shares] = shown[k];
  const score = (n) => Math.log(shares[n]) - (1 - relevance) * Math.log(counts[places[n]]);
  const scores = places.map((_, n) => score(n));
  return [...places.keys()].sort((a, b) => scores[b] - scores[a]).slice(0, count)
    .map((n) => [list[places[n]], shares[n], counts[places[n]] / tokens]);
}
const frequent = (k) => rankedWords(k, 1, 7).map(([word]) => word);
// A small topic's list runs on into words that it only has from the prior.
const ownWords = (k, relevance, count = 15) =>
  rankedWords(k, relevance, count).filter(([, inTopic, inCorpus]) => inTopic > inCorpus / 2).map(([word]) => word);
function distinctive(k) {
  const common = frequent(k);
  return ownWords(k, 0.3).filter((word) => !common.includes(word)).slice(0, 5);
}

const isKeyword = (k, word) => topics[k].keywords.includes(word);
const listed = (k, words) => words.map((word, n) =>
  [n ? say(", ") : "", isKeyword(k, word) ? html("b", { class: "keyword", title: say("A keyword") }, word) : word]);

function frequentLines(k) {
  const lines = data.words.byLanguage.filter(([, lists]) => lists[k].length).map(([code, lists]) =>
    html("div", { class: "language" }, html("span", { class: "note" }, `${code} `), listed(k, lists[k])));
  return lines.length ? lines : listed(k, frequent(k));
}

let rows = [];
let order = [...topics.keys()];

function showTopics() {
  const largest = topics.reduce((most, topic) => Math.max(most, topic.share), 0);
  rows = topics.map((topic, k) => {
    const name = html("input", { "aria-label": say("Name of topic {k}", { k }), autocomplete: "off" });
    name.value = nameOf(k);
    bindName(name, () => k);
    const flag = topic.flags[0] ? html("span", { class: "warning", title: pick(topic.flags) }, "⚠ ") : [];
    const row = html("tr", {},
      html("td", { class: "open" }, html("a", { href: `#topic-${k}`, title: say("Open topic {k}", { k }) }, String(k))),
      html("td", {}, html("div", { class: "named" }, html("span", { "aria-hidden": true }, nameOf(k)), name)),
      html("td", { class: "share" }, topic.isCode ? [] : [percent(topic.share), html("span", { class: "bar", style: `width:${percent(topic.share / largest)}` })]),
      topic.led === null ? [] : html("td", { class: "number led", "data-label": say("Documents that it leads"), "data-unit": say("texts") }, counted(topic.led)),
      html("td", { class: "words frequent" }, frequentLines(k), html("div", { class: "note hit" })),
      html("td", { class: "words", "data-label": say("Distinctive:") }, listed(k, distinctive(k))),
      html("td", { class: "number", "data-label": say("Coherence") }, flag, coherenceOf(topic)),
      data.hasReliability ? html("td", { class: `number ${topic.level}`, "data-label": say("Reliability") }, reliabilityOf(topic)) : [],
      timeline ? html("td", {}, sparkline(timeline.positions, timeline.mean[k].slice(0, timeline.positions.length))) : []);
    row.onclick = ({ target }) => {
      // Not while its name is being typed, or its words are being selected.
      if (!target.closest("a, input") && getSelection().isCollapsed) row.querySelector("a").click();
    };
    return row;
  });
  searchTopics();
}

function showFlags() {
  const flagged = topics.flatMap((topic, k) => (topic.flags[0] ? html("li", {}, linkTo(k), ": ", pick(topic.flags)) : []));
  const allWell = say("None is nearly empty, incoherent or a near duplicate.")
    + (data.hasReliability ? "" : say(" Whether they would come back under another seed is unknown."));
  $("flags").replaceChildren(...(flagged.length ? flagged : [html("li", {}, allWell)]));
}

function sortTopics(control) {
  const by = control.dataset.sort;
  const now = control.parentNode.getAttribute("aria-sort");
  const ascending = now ? now === "descending" : by === "number" || by === "name";
  const compare = (a, b) =>
    by === "name" ? nameOf(a).localeCompare(nameOf(b)) : by === "number" ? a - b : topics[a][by] - topics[b][by];
  for (const header of document.querySelectorAll("[aria-sort]")) header.removeAttribute("aria-sort");
  control.parentNode.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  order = [...topics.keys()].sort((a, b) => (ascending ? 1 : -1) * compare(a, b));
  searchTopics(true);
}

const hasStart = (text, term) =>
  (isUnspaced(term) ? text.includes(term) : text.split(/[^\p{L}\p{M}\p{N}']+/u).some((part) => part.startsWith(term)) || text.startsWith(term));

// A term that is a word finds that word and its phrases. Any other is taken for the start of one.
let plainWords;
function wordsMatching({ text, isPrefix }) {
  plainWords ??= data.words.list.map((word) => folded(word).replaceAll("_", " "));
  const term = text.replaceAll("_", " ");
  const base = term.split(" ").map((word) => countedAs.get(word) ?? word).join(" ").replaceAll("_", " ");
  const holding = [...plainWords.keys()].filter((n) => plainWords[n].includes(term) || plainWords[n].includes(base));
  const whole = holding.filter((n) => [term, base].some((word) => ` ${plainWords[n]} `.includes(` ${word} `)));
  const starting = holding.filter((n) => hasStart(plainWords[n], term));
  return new Set(whole.length && !isPrefix ? whole : [...whole, ...starting]);
}

// A phrase that is neither one of the model's words nor in a name is searched word by word.
function topicTerms(query) {
  const isWhole = (term) => wordsMatching(term).size || topics.some((_, k) => hasStart(folded(nameOf(k)), term.text));
  return termsOf(query).flatMap((term) => (isWhole(term) ? term : termsOf(term.text)));
}

function searchTopics(keepOrder = false) {
  const terms = topicTerms($("topic-search").value);
  const matching = terms.map(wordsMatching);
  const ranks = rows.map((row, k) => {
    const found = data.words.found[k];
    const places = matching.map((words) => found.findIndex((word) => words.has(word)));
    const isInName = terms.map(({ text }) => text === String(k) || hasStart(folded(nameOf(k)), text));
    row.hidden = !terms.every((_, n) => places[n] >= 0 || isInName[n]);
    row.querySelector(".hit").replaceChildren(...places.filter((place) => place >= 7).flatMap((place) =>
      [html("mark", {}, data.words.list[found[place]]), say(" is its word no. {place}. ", { place: place + 1 })]));
    return places.reduce((sum, place, n) => sum + (isInName[n] ? 0 : place), 0);
  });
  const shown = keepOrder ? order : order.toSorted((a, b) => ranks[a] - ranks[b]);
  $("topic-table").tBodies[0].replaceChildren(...shown.map((k) => rows[k]));
  const n = rows.filter((row) => !row.hidden).length;
  const { depth } = data.words;
  const limit = depth ? say(" Only each topic's first {depth} words are searched.", { depth: counted(depth) }) : "";
  const baseForms = data.words.areLemmas ? say(" Words count under their base form, so try that too.") : "";
  $("topic-count").textContent = !terms.length ? ""
    : (n ? say("{n} of {n_rows} topics match.", { n, n_rows: rows.length })
      : say("No topic matches. Stop words, and words that were too rare or too common, are in none.") + baseForms) + limit;
}

for (const control of document.querySelectorAll("[data-sort]")) control.onclick = () => sortTopics(control);
$("topic-search").oninput = () => searchTopics();
offerTable("save-names", () => [{ name: "names" }, [
  ["topic", "name", "words"],
  ...topics.map((_, k) => [k, nameOf(k), rankedWords(k, 1, 10).map(([word]) => word.replace(/\s+/g, "_")).join(" ")]),
]]);
offerTable("save-topics", () => [{ name: "topics" }, [
  ["topic", "name", "share", "frequent", "distinctive", "coherence", "reliability", "cautions", "texts_led"],
  ...topics.map((topic, k) => [
    k, nameOf(k), topic.isCode ? null : topic.share, frequent(k).join(" "), distinctive(k).join(" "), topic.coherence, topic.reliability, pick(topic.flags), topic.led,
  ]),
]]);
