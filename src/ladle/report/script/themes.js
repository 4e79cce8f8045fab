// The picture of the themes: a bar for each, in which every topic has its part.

const themeView = { themes: data.themes, level: data.themes?.level, opened: new Set(), controls: null };
const themeName = (theme) => theme.name ?? nameOf(theme.topics[0]);
const byTexts = (members) => members.toSorted((a, b) => topics[b].led - topics[a].led);

function themeRow(theme, number, largest, total) {
  const members = byTexts(theme.topics);
  const key = String(theme.topics);
  const texts = (n) => html("span", { class: "number" }, html("b", {}, counted(n)), ` ${say("texts")} · ${percent(n / total)}`);
  const bar = (n, parts) => html("span", { class: "parts", "aria-hidden": true },
    html("span", { style: `width:${percent(Math.min(1, n / largest))}` }, parts.map((k) => html("i", { style: `flex-grow:${topics[k].led}`, title: titleOf(k) }))));
  const poor = html("span", { class: "warning", title: say("Few of its texts have the words of its name, so check that it fits.") }, " ⚠");
  const row = html("details", { class: "theme" },
    html("summary", {},
      html("b", { class: "theme-name", dir: "auto" }, html("span", { class: "note" }, `${number} `), themeName(theme), theme.fitsPoorly ? poor : []),
      bar(theme.led, members),
      texts(theme.led),
      html("span", { class: `note number ${theme.level}` }, theme.figure === null ? "" : `${say("Reliability")} ${reliabilityOf(theme)}`),
      members.length > 1 ? html("span", { class: "note members", dir: "auto" }, members.map(nameOf).join(" · ")) : []),
    theme.description ? html("p", { dir: "auto" }, theme.description) : [],
    themeView.controls?.ofTheme(theme) ?? [],
    html("ul", {}, members.map((k) => html("li", {},
      html("span", { dir: "auto" }, linkTo(k)),
      members.length > 1 ? [bar(topics[k].led, [k]), texts(topics[k].led)] : [html("span"), html("span")],
      themeView.controls?.ofTopic(k) ?? []))));
  row.open = themeView.opened.has(key);
  row.ontoggle = () => themeView.opened[row.open ? "add" : "delete"](key);
  return row;
}

function showThemes() {
  const { themes, level } = themeView;
  if (!themes) return;
  const [shown, levels] = [themes.levels[level], Object.keys(themes.levels)];
  const total = data.themes.total;
  const largest = Math.max(...shown.map(({ led }) => led));
  Object.assign($("theme-level"), { min: levels[0], max: levels.at(-1), value: level });
  $("theme-count").value = say("{n} themes of {total} texts", { n: level, total: counted(total) });
  $("theme-picture").replaceChildren(...shown.map((theme, number) => themeRow(theme, number, largest, total)));
}

$("theme-level")?.addEventListener("input", () => {
  themeView.level = Number($("theme-level").value);
  showThemes();
});
