// Ties the report's views of topics to the app's controls. A change waits on the server until it is applied.

function showName(k, isFromElsewhere = false) {
  for (const node of document.querySelectorAll(`[data-title="${k}"]`)) node.textContent = titleOf(k);
  rows[k].querySelector(".named span").textContent = nameOf(k);
  for (const field of [rows[k].querySelector("input"), ...(k === state.chosen ? [$("topic-name")] : [])]) {
    if (isFromElsewhere || field !== document.activeElement) field.value = nameOf(k);
  }
  if (!keeping.edited?.closest("#themes")) showThemes();
}

function showChosen() {
  const { chosen } = state;
  showTopic();
  $("topic-number").textContent = chosen;
  // One stop for the Tab key: the arrow keys move between topics.
  rows.forEach((row, k) => row.querySelectorAll("a, input").forEach((control) => { control.tabIndex = k === chosen ? 0 : -1; }));
  if (!documents) return;
  for (const field of document.querySelectorAll("#topic [name=topic]")) field.value = chosen;
  const nearest = topics[chosen].nearest.map(([k]) => k);
  const others = [...new Set([...nearest, ...topics.keys()])].filter((k) => k !== chosen);
  $("merge")?.replaceChildren(...others.map((k) => html("option", { value: k, "data-title": k }, titleOf(k))));
  $("droppable").replaceChildren(...ownWords(chosen, 1, 20).map((word) => html("button", { class: "chip", name: "drop", value: word }, word)));
  showDropped();
  oneStopForChips();
  showTopDocuments();
  $("more-top").hidden = documents.top[chosen].length >= documents.total;
}

function showDropped() {
  const dropped = [...document.querySelectorAll("[name=no_drop]")].map(({ value }) => value);
  for (const chip of document.querySelectorAll("#droppable .chip")) chip.classList.toggle("pressed", dropped.includes(chip.value));
}

function followAddress() {
  const k = /^#topic-(\d+)$/.exec(location.hash)?.[1] ?? state.chosen;
  state.chosen = topics[k] ? Number(k) : 0;
  showChosen();
  if ($("topic").getBoundingClientRect().top < 0) $("topic").scrollIntoView();
}

$("topic-table").onkeydown = (event) => {
  const step = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
  if (!step || event.target.tagName !== "A") return;
  event.preventDefault();
  let row = event.target.closest("tr")[step];
  while (row?.hidden) row = row[step];
  row?.querySelector("a").focus();
  if (row) location.replace(row.querySelector("a").href);
};

$("more-top")?.addEventListener("click", async () => {
  const { chosen } = state;
  const n = documents.top[chosen].length + PAGE;
  try {
    const more = await (await fetch(`${$("topic").dataset.documents}&topic=${chosen}&n=${n}`)).json();
    documents.top[chosen] = more.top.map(([row, share]) => [held.length + row, share]);
    held.push(...more.rows);
    showTopDocuments();
    $("more-top").hidden = more.top.length < n;
  } catch {
    showProblem($("more-top"), UNREACHABLE);
  }
});

$("chart").ontoggle = () => {
  measureFigures();
  showWordCharts();
};
addEventListener("resize", $("chart").ontoggle);
addEventListener("hashchange", followAddress);
addEventListener("refreshed", ({ detail: saved }) => {
  if (saved) showNames(saved);
  showDropped();
});
measureFigures();
showTopics();
followAddress();
