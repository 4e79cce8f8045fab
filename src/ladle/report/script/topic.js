// The chosen topic: its words as bars and as a cloud, and its neighbours.

function showWords() {
  const { chosen } = state;
  const relevance = Number($("relevance").value);
  const words = rankedWords(chosen, relevance, 15);
  const setting = say("relevance {relevance}", { relevance: relevance.toFixed(2) });
  $("relevance-value").value = `(${setting})`;
  const bars = words.map(([name, value, second]) => (
    { name: isKeyword(chosen, name) ? `★ ${name}` : name, value, second, note: percent(value, 2) }));
  const texts = {
    title: headingOf(chosen),
    axis: say("Share of tokens"),
    caption: say("Blue is the word's share of this topic, and grey of the whole corpus. Ranked at {setting}.", { setting })
      + (topics[chosen].keywords.length ? say(" ★ marks a keyword.") : ""),
  };
  showChart("words", aboutTopic(chosen, `words at relevance ${relevance}`), (width) => barChart(width, texts, bars),
    [["word", "in_topic", "in_corpus", "topic", "name", "relevance"], ...words.map((row) => [...row, chosen, nameOf(chosen), relevance])]);
}

function wordCloud(width, k) {
  const tokens = topics[k].share * data.words.tokens;
  const words = rankedWords(k, 1, 50).filter(([, share], n) => !n || share * tokens >= 0.5);
  const boxes = words.map(([word, share]) => {
    const text = wrap(word, width - 8, 1)[0];
    const wanted = Math.max(11, Math.min(60, width / 9) * Math.sqrt(share / words[0][1]));
    const size = Math.floor(Math.min(wanted, (wanted * (width - 8)) / measure(text, wanted)));
    return { text, share, size, x: width / 2, y: 0, w: measure(text, size) + 6, h: size * lineBox(text).height };
  });
  const height = pack(boxes, width, 5, 1.9);
  const caption = say("The larger a word, the more of the topic it makes up.");
  return chartOf(width, height, { title: headingOf(k), caption }, boxes.map(({ x, y, text, size, share }, n) =>
    svg("g", {}, svg("title", {}, percent(share, 2)), label(x, y + lineBox(text).drop * size, text, "middle", n < 10 ? "main word" : "soft word", size))));
}

function showWordCharts() {
  showWords();
  if ($("cloud")) showChart("cloud", aboutTopic(state.chosen, "cloud"), (width) => wordCloud(width, state.chosen));
}

function showWordings() {
  const row = ([group, words, nClear]) => html("tr", {}, html("td", {}, group), html("td", { class: "words" },
    words.map((word, n) => [n ? say(", ") : "", n < nClear ? html("b", {}, word) : html("span", { class: "note" }, word)])));
  $("wordings")?.replaceChildren(...data.wordings.map(({ name, found, description, command }) => html("div", {},
    html("table", {}, html("tr", {}, html("th", { colspan: 2 }, name)), found[state.chosen].map(row)),
    found[state.chosen].some(([, , nClear]) => nClear) ? [] : html("p", { class: "note" }, say("No word differs clearly.")),
    html("details", { class: "note" }, html("summary", {}, say("Methods")), pick(description), " ", html("code", {}, command)))));
}

function showTopic() {
  const { chosen } = state;
  const topic = topics[chosen];
  rows.forEach((row, k) => row.classList.toggle("chosen", k === chosen));
  for (const id of MENUS) if ($(id)) $(id).value = chosen;
  $("topic-name").value = nameOf(chosen);
  fill($("topic-title"), { "data-title": chosen }, []).textContent = titleOf(chosen);
  const [share, coherence, keywords] = [percent(topic.share), coherenceOf(topic), topic.keywords.join(", ")];
  $("topic-facts").replaceChildren(
    topic.isCode ? say("These are the words that go with this code, and their coherence is {coherence}. ", { coherence })
      : say("It makes up {share} of all tokens, and its coherence is {coherence}. ", { share, coherence }),
    topic.led === null ? "" : say("It leads {n} documents. ", { n: counted(topic.led) }),
    data.hasReliability ? say("Its reliability is {level}, at {figure}. ", { level: levelOf(topic.level), figure: topic.figure }) : "",
    keywords && say("Steered by the keywords (★) {keywords}, whose bars include their prior. ", { keywords }),
    html("span", { class: "warning" }, pick(topic.flags)));
  $("topic-description").textContent = topic.description;
  $("quotes").replaceChildren(...(data.quotes?.[chosen] ?? []).map(([id, text]) =>
    html("blockquote", { dir: "auto" }, text, " ", html("cite", { class: "note" }, say("(document {id})", { id })))));
  showWordCharts();
  showWordings();
  $("nearest")?.replaceChildren(...topic.nearest.map(([k, alike]) =>
    html("li", {}, linkTo(k), html("span", { class: "note" }, ` ${say("similarity")} ${alike.toFixed(2)}`))));
}

bindName($("topic-name"), () => state.chosen);
$("relevance").oninput = showWords;
