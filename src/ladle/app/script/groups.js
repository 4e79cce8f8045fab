// Shows the report's views of groups and time, for the column that was asked about.

const nameOf = (k) => data.names[k];

function showAnswers() {
  measureFigures();
  if (comparisons.length) showDifferences();
  showPrevalence();
  showHeatMap();
  showTrends();
}

function choose(k) {
  $("prevalence-topic").value = state.chosen = topics[k] ? Number(k) : 0;
  showAnswers();
}

function keepInAddress(name, value) {
  const address = new URL(location);
  address.searchParams.set(name, value);
  history.replaceState(null, "", address);
}

const inAddress = new URL(location).searchParams;
fillTopicMenus();
fillGroupMenus();
if (comparisons.length === 1) $("comparison").parentNode.hidden = true;
if (comparisons.length) {
  $("comparison").value = Math.max(0, comparisons.findIndex(({ term }) => term === inAddress.get("term")));
  $("comparison").onchange = () => {
    keepInAddress("term", comparisons[$("comparison").value].term);
    showDifferences();
  };
}
$("prevalence-topic").onchange = ({ target }) => {
  keepInAddress("topic", target.value);
  choose(target.value);
};
addEventListener("click", (event) => {
  const k = event.target.closest("a")?.dataset.title;
  if (k === undefined) return;
  event.preventDefault();
  keepInAddress("topic", k);
  choose(k);
  $("prevalence").scrollIntoView();
});
addEventListener("resize", showAnswers);
addEventListener("refreshed", ({ detail: saved }) => {
  if (!saved || String(saved.names) === String(data.names)) return;
  data.names = saved.names;
  fillTopicMenus();
  showAnswers();
});
choose(inAddress.get("topic") ?? data.trend?.rising[0]?.[0] ?? 0);
