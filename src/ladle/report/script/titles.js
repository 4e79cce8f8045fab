// How a topic is called in links, headings, downloads and menus. The page defines `nameOf`.

const titleOf = (k) => `${k} · ${nameOf(k)}`;
const linkTo = (k) => html("a", { href: `#topic-${k}`, "data-title": k }, titleOf(k));
const headingOf = (k) => say("Topic {k}", { k: titleOf(k) });
const aboutTopic = (k, what, notes = []) => ({ name: `topic ${k} ${what}`, notes: [pick(topics[k].flags), ...notes] });

const MENUS = ["topic-choice", "prevalence-topic"];

function fillMenu(id, options) {
  const place = Math.max(0, $(id)?.selectedIndex);
  $(id)?.replaceChildren(...options);
  if ($(id)) $(id).selectedIndex = place;
}

function fillTopicMenus() {
  for (const id of MENUS) fillMenu(id, topics.map((_, k) => html("option", { value: k, "data-title": k }, titleOf(k))));
}
