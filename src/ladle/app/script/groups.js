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

fillTopicMenus();
fillGroupMenus();
if (comparisons.length === 1) $("comparison").parentNode.hidden = true;
$("comparison")?.addEventListener("change", showDifferences);
$("prevalence-topic").onchange = () => choose($("prevalence-topic").value);
addEventListener("click", (event) => {
  const k = event.target.closest("a")?.dataset.title;
  if (k === undefined) return;
  event.preventDefault();
  choose(k);
  $("prevalence").scrollIntoView();
});
addEventListener("resize", showAnswers);
choose(data.trend?.rising[0]?.[0] ?? 0);
