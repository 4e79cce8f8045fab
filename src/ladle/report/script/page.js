// Ties the views together.

function showTrace() {
  const trace = data.trace.length > 5 ? data.trace.slice(1) : data.trace; // the random start dwarfs the rest
  const texts = {
    title: say("The fit, sweep by sweep"),
    axis: say("Sweep"),
    upright: say("Log joint per token"),
    caption: data.averagingFrom === null ? "" : say("The estimates average states of the shaded stretch."),
  };
  const line = { xs: trace.map(([sweep]) => sweep), ys: trace.map(([, value]) => value), format: String, shadeFrom: data.averagingFrom };
  showChart("trace", { name: "trace" }, (width) => lineChart(width, texts, line), [["sweep", "log_joint_per_token"], ...data.trace]);
}

function showChartsWithNames() {
  showThemes();
  if (data.map) showMap();
  if (groupings.length) showHeatMap();
  if (comparisons.length) showDifferences();
}

function showName(k, isFromElsewhere = false) {
  for (const node of document.querySelectorAll(`[data-title="${k}"]`)) node.textContent = titleOf(k);
  rows[k].querySelector(".named span").textContent = nameOf(k);
  for (const field of [rows[k].querySelector("input"), ...(k === state.chosen ? [$("topic-name")] : [])]) {
    if (isFromElsewhere || field !== document.activeElement) field.value = nameOf(k);
  }
  if (k === state.chosen) showWordCharts();
  if (k === state.chosen && groupings.length) showPrevalence();
  showChartsWithNames();
}

function showChosen() {
  showTopic();
  showTrends();
  $("topic-link").href = `#topic-${state.chosen}`;
  if (documents) showTopDocuments();
  if (groupings.length) showPrevalence();
  document.querySelectorAll("#map-chart a").forEach((link, k) => link.classList.toggle("chosen", k === state.chosen));
}

function showPage() {
  document.documentElement.lang = pick(["en", data.language]);
  document.title = say("{n_topics} topics · Ladle report", { n_topics: topics.length });
  for (const node of document.querySelectorAll("[data-en]")) {
    const { en, zh, attribute } = node.dataset;
    if (attribute) node.setAttribute(attribute, pick([en, zh]));
    else node.textContent = pick([en, zh]);
  }
  for (const field of document.querySelectorAll("[type=search]")) field.placeholder = field.getAttribute("aria-label");
  if ($("language")) $("language").textContent = pick(["中文", "English"]);
  fillTopicMenus();
  fillGroupMenus();
  for (const link of document.querySelectorAll(".wide [data-title]")) link.textContent = titleOf(link.dataset.title);
  showTopics();
  showFlags();
  $("names-file")?.replaceChildren(fileName({ name: "names" }, "csv"));
  showChartsWithNames();
  showTrace();
  showChosen();
  if (documents) searchDocuments();
}

$("language")?.addEventListener("click", () => {
  state.inChinese = !state.inChinese;
  remember("ladle-language", pick(["en", "zh"]));
  showPage();
});
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (innerWidth === drawnWidth) return;
  drawnWidth = innerWidth;
  measureFigures();
  showChartsWithNames();
  showWordCharts();
  showTrace();
  if (groupings.length) showPrevalence();
});

state.inChinese &&= recall("ladle-language") !== "en";
state.chosen = placeInAddress().topic ?? 0;
measureFigures();
showPage();
followAddress();
