// Lets the user name the themes and move topics between them. A change is stored at once.

function moveTopic(menu, k) {
  const fields = [["level", themeView.level], ["theme", menu.value], ["topic", k]];
  if (menu.value) perform(menu, posting($("themes").dataset.move, fields), { failed: showThemes });
}

themeView.controls = {
  ofTheme(theme) {
    const field = html("input", { value: themeName(theme), size: 40, "aria-label": say("Name of this theme"), id: `theme-of-${theme.topics[0]}` });
    whenTyped(field, () => {
      keepName(field, theme.topics, field.value);
      if (field.value.trim()) field.closest(".theme").querySelector(".theme-name").childNodes[1].data = field.value;
    });
    return html("p", { class: "tools" }, field);
  },
  ofTopic(k) {
    const others = themeView.themes.levels[themeView.level].filter((theme) => !theme.topics.includes(k));
    const menu = html("select", { "aria-label": say("Move topic {k}", { k }), id: `move-${k}` },
      html("option", { value: "" }, say("Move to…")),
      others.map((theme) => html("option", { value: theme.topics }, themeName(theme))),
      html("option", { value: "new" }, say("A theme of its own")));
    // A button, since the arrow keys change a menu at every step.
    return html("span", { class: "moving" }, menu, button(say("Move"), () => moveTopic(menu, k)));
  },
};

$("theme-level")?.addEventListener("change", ({ target }) => keep(target, "level", [["field", "level"], ["value", target.value]]));

let savedThemes = JSON.stringify(data.themes);
addEventListener("refreshed", ({ detail: saved }) => {
  if (!data.themes || !saved?.themes || keeping.edited?.closest("#themes") || savedThemes === JSON.stringify(saved.themes)) return;
  savedThemes = JSON.stringify(saved.themes);
  const wereOpen = [...themeView.opened].flatMap((key) => key.split(",").map(Number));
  const focused = document.activeElement.closest(".moving, .theme > .tools")?.firstChild.id;
  const giveFocus = holdFocus();
  themeView.themes = saved.themes;
  themeView.level = themeView.themes.level;
  const shown = themeView.themes.levels[themeView.level].filter((theme) => theme.topics.some((k) => wereOpen.includes(k)));
  themeView.opened = new Set(shown.map((theme) => String(theme.topics)));
  showThemes();
  if (focused) giveFocus($(focused));
});
$("theme-picture")?.addEventListener("click", ({ target }) => target.closest("a") && $("topic").scrollIntoView());
showThemes();
