// Documents: a topic's top ones, and the search. `documents.py` says what a row holds.

const held = JSON.parse($("rows").textContent);
const [PAGE, OPENING] = [20, 300];

// A share was cut off after its millionths. Half of one more rounds as the share itself would.
const pairsOf = (mix) => mix.flatMap((k, n) => (n % 2 ? [] : [[k, (mix[n + 1] + 0.5) / 1e6]]));
const isUnclear = (mix) => !mix.length || mix[3] >= documents.unclearFrom * mix[1];

function mixOf(mix, isMarked) {
  if (!mix.length) return html("div", { class: "mix" }, say("It has no words that the model uses."));
  const pairs = pairsOf(mix);
  const [nOthers, rest] = [topics.length - pairs.length, percent(Math.max(0, pairs.reduce((left, [, share]) => left - share, 1)))];
  const others = nOthers > 1 ? say("{nOthers} other topics: {rest}", { nOthers: counted(nOthers), rest }) : say("1 other topic: {rest}", { rest });
  return html("div", { class: "mix" },
    isUnclear(mix) ? html("b", { class: "warning" }, say("Unclear")) : [],
    pairs.some(([k]) => topics[k].isCode) ? html("span", { class: "note" }, say("Shares of its words, and not probabilities of codes:")) : [],
    pairs.map(([k, share], n) => html("span", isMarked && n < markedTopics(pairs).length ? { class: `of-${n}` } : {}, linkTo(k), html("b", {}, ` ${percent(share)}`), html("span", { class: "bar", style: `width:${10 * share}rem` }))),
    nOthers ? html("span", { class: "note" }, others) : []);
}

// Shut, it shows its opening, or the stretch around a search's first match; open, all that is held.
function articleOf(row, fact, pattern, isSearch, isOpen = false) {
  const [id, text, , mix, cells, wholeLength] = row;
  const fields = cells.flatMap((cell, n) => (cell && (n || !documents.hasTitle) ? `${documents.columns[n]}: ${cell}` : []));
  const brief = fields.filter((field) => field.length <= 80).slice(0, 4);
  const match = isSearch && !isOpen && pattern ? text.search(pattern) : 0;
  const from = match > OPENING - 60 ? match - 80 : 0;
  const stretch = text.slice(from, from + OPENING).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "").replace(/\s+/g, " ").trim();
  const shown = isOpen ? text : `${from ? "…" : ""}${stretch}${from + OPENING < text.length ? "…" : ""}`;
  const hasMore = text.length > OPENING || fields.length > brief.length || !isSearch;
  const part = wholeLength < 0 ? say("The model keeps only this opening.")
    : say("This page holds the first {text} of its {wholeLength} characters.", { text: counted([...text].length), wholeLength: counted(wholeLength) });
  const opening = text.length > OPENING ? say("Read on") : say("Show more");
  const toggle = button(isOpen ? say("Show less") : opening, () => {
    const other = articleOf(row, fact, pattern, isSearch, !isOpen);
    article.replaceWith(other);
    other.querySelector("button").focus({ preventScroll: true });
    if (isOpen) other.scrollIntoView({ block: "nearest" });
  });
  const article = html("article", {},
    documents.hasTitle && cells[0] ? html("h5", { dir: "auto" }, marked(cells[0], isSearch && pattern)) : [],
    html("p", { class: "note" }, marked([id, fact, ...(isOpen ? fields : brief)].join(" · "), isSearch && pattern)),
    text ? html("p", { dir: "auto", class: isOpen ? "text whole" : "text" }, isOpen ? markedByTopic(text, pairsOf(mix), pattern) : marked(shown, pattern)) : [],
    wholeLength && (isOpen || !hasMore) ? html("p", { class: "warning" }, part) : [],
    isOpen && text && markedTopics(pairsOf(mix)).length ? html("p", { class: "note" }, say("A passage has the number of the topic that its words point to.")) : [],
    isOpen || isSearch ? mixOf(mix, isOpen && text) : [],
    hasMore ? toggle : [],
    $("documents") && mix.length && (isOpen || isSearch) ? button(say("Similar documents"), () => showSimilar(row)) : []);
  return article;
}

function showTopDocuments() {
  const words = [...new Set([...ownWords(state.chosen, 1, 30), ...ownWords(state.chosen, 0.5)])].filter((word) => word.trim());
  const pattern = anyOf(formsOf(words).sort((a, b) => b.length - a.length).map((word) => patternOf(word)));
  if ($("top-documents").firstChild) $("top-documents").scrollTo(0, 0);
  $("top-documents").replaceChildren(...documents.top[state.chosen].map(([row, share]) =>
    articleOf(held[row], topics[state.chosen].isCode ? say("{share} of its words", { share: percent(share, 0) }) : say("{share} this topic", { share: percent(share, 0) }), pattern, false)));
}

const search = { found: held, pattern: null, texts: null, like: null, similarities: null };
const MOST_SIMILAR = 100;

// By the sum over topics of the root of both shares, as far as the page holds the mixes.
function showSimilar(row) {
  const own = new Map(pairsOf(row[3]));
  const similarity = (mix) => pairsOf(mix).reduce((sum, [k, share]) => sum + Math.sqrt(share * (own.get(k) ?? 0)), 0);
  const similarities = new Map(held.filter((other) => other !== row && other[3].length).map((other) => [other, similarity(other[3])]));
  const found = [...similarities.keys()].sort((a, b) => similarities.get(b) - similarities.get(a)).slice(0, MOST_SIMILAR);
  Object.assign(search, { found, similarities, like: row[0], pattern: null });
  $("document-search").value = "";
  $("document-list").replaceChildren();
  showMoreDocuments(10);
  $("documents").scrollIntoView();
  $("document-search").focus({ preventScroll: true });
}

function searchDocuments() {
  const query = $("document-search").value.trim();
  const terms = termsOf(query).map(({ text, isPrefix }) => ({ start: text.split(/[\s_]/)[0], pattern: patternOf(text, isPrefix) }));
  search.pattern = anyOf(terms.map(({ pattern }) => pattern));
  search.found = held;
  search.like = null;
  if (terms.length) search.texts ??= held.map(([id, text, , , cells]) => folded([id, ...cells, text].join("\n")));
  const patterns = terms.map(({ pattern }) => anyOf([pattern], "iuy"));
  // Plain search is many times quicker, so a pattern is tried only where its start stands.
  const holds = (text, { start }, n) => {
    for (let at = text.indexOf(start); at >= 0 && at < text.length; at = text.indexOf(start, at + 1)) {
      patterns[n].lastIndex = at;
      if (patterns[n].test(text)) return true;
    }
    return false;
  };
  if (terms.length) {
    const found = held.filter((_, row) => terms.every((term, n) => holds(search.texts[row], term, n)));
    search.found = [...held.filter(([id]) => id === query), ...found.filter(([id]) => id !== query)];
  }
  $("document-list").replaceChildren();
  showMoreDocuments(terms.length ? PAGE : 4);
}

const similarNote = () => say("The documents whose topic mix is most like that of {id}.", { id: search.like });

function showMoreDocuments(count) {
  const { found, pattern, like, similarities } = search;
  const factOf = (row) => (like === null ? say("{n} tokens", { n: counted(row[2]) }) : `${say("similarity")} ${similarities.get(row).toFixed(2)}`);
  const list = $("document-list");
  list.append(...found.slice(list.children.length, list.children.length + count).map((row) =>
    articleOf(row, factOf(row), pattern, true)));
  const [n, all] = [list.children.length, found.length].map(counted);
  $("document-count").textContent = found.length ? say("Showing {n} of {all}", { n, all }) : say("No document matches.");
  if (like !== null) $("document-count").textContent = similarNote();
  $("more-documents").hidden = list.children.length === found.length;
}

$("document-search")?.addEventListener("input", searchDocuments);
$("more-documents")?.addEventListener("click", () => showMoreDocuments(PAGE));
offerTable("save-documents", () => {
  const query = $("document-search").value.trim();
  const ofText = (cells) => (documents.quoted ? cells : []);
  const own = ["id", ...ofText(["text", "text_is_whole"]), "tokens", "top_topic", "top_name", "top_share", "unclear"];
  const notes = [query && say("The documents that match: {query}.", { query }), search.like === null ? "" : similarNote(), pick(documents.part)];
  return [{ name: `documents ${query}`, notes }, [
    [...own, ...documents.columns.map((name) => ([...own, "ladle_notes"].includes(name) ? `${name}_input` : name))],
    ...search.found.map(([id, text, tokens, mix, cells, wholeLength]) => [
      id, ...ofText([text, !wholeLength]), tokens, ...(mix.length ? [mix[0], nameOf(mix[0]), mix[1] / 1e6] : ["", "", ""]), isUnclear(mix), ...cells,
    ]),
  ]];
});
