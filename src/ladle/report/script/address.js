// The address says what is chosen, and each entry of the history keeps the reader's place.
// #topic-3 is that topic, #map/topic-3 the map with it chosen, and ?grouping=party a choice in a menu.

const CHOICES = [
  { id: "grouping", names: groupings.map(({ name }) => name), show: () => { showPrevalence(); showHeatMap(); } },
  { id: "comparison", names: comparisons.map(({ by, term }) => `${by}:${term}`), show: showDifferences },
].filter(({ id }) => $(id));

function placeInAddress() {
  const [, section, number, query] = /^#(?:([a-z]+)(?:\/|$))?(?:topic-(\d+))?(?:\?(.*))?$/.exec(location.hash) ?? [];
  return { section: section ?? (number && "topic"), topic: topics[number] ? Number(number) : null, query: new URLSearchParams(query) };
}

function addressOf(section) {
  const made = CHOICES.filter(({ id }) => $(id).selectedIndex > 0).map(({ id, names }) => [id, names[$(id).selectedIndex]]);
  return `#${section === "topic" ? "" : `${section}/`}topic-${state.chosen}${made.length ? `?${new URLSearchParams(made)}` : ""}`;
}

const keepPlace = () => history.replaceState({ scrolled: scrollY }, "");

// An entry that has been visited says all that was chosen. A link changes only what it names.
function followAddress(isVisited = history.state !== null) {
  const { section, topic, query } = placeInAddress();
  const wanted = topic ?? (section ? state.chosen : 0);
  if (wanted !== state.chosen) {
    state.chosen = wanted;
    showChosen();
  }
  for (const { id, names, show } of CHOICES) {
    const place = Math.max(0, names.indexOf(query.get(id)));
    if (place === $(id).selectedIndex || !(isVisited || query.has(id))) continue;
    $(id).selectedIndex = place;
    show();
  }
  if (isVisited) scrollTo(0, history.state.scrolled);
  else if (section && $(section)?.tagName === "SECTION") {
    $(section).scrollIntoView();
    history.replaceState({ scrolled: scrollY }, "", addressOf(section));
    if (section === "topic") $("topic-title").focus({ preventScroll: true });
  } else keepPlace();
}

function onChoice(id, show) {
  $(id)?.addEventListener("change", () => {
    keepPlace();
    show();
    history.pushState({ scrolled: scrollY }, "", addressOf($(id).closest("section").id));
  });
}

for (const { id, show } of CHOICES) onChoice(id, show);
for (const id of MENUS) {
  onChoice(id, () => {
    state.chosen = Number($(id).value);
    showChosen();
  });
}
history.scrollRestoration = "manual";
addEventListener("hashchange", () => followAddress());
// Only once the address has been followed: until then, a missing state marks a new entry.
addEventListener("scrollend", () => history.state && keepPlace());
addEventListener("click", (event) => {
  const link = event.target.closest("a")?.getAttribute("href");
  if (!link?.startsWith("#")) return;
  keepPlace();
  // A link to the topic that is already chosen changes no address, but should still lead there.
  if (link !== location.hash) return;
  event.preventDefault();
  followAddress(false);
});
