// Coding by keyboard. A key that is pressed while a text is being saved waits for the next text.

const ticked = () => [...document.querySelectorAll("#marks [name=code]:checked")];
let draft = { row: null, codes: [] }; // ticks that are not saved yet, which a refresh must not lose

function save(control) {
  const form = $("marks");
  const isNone = control.id === "none";
  if (!isNone && !ticked().length) return showProblem(control, say("Tick at least one code, or choose “None of these”."));
  const fields = [...new FormData(form)].filter(([name]) => !(isNone && name === "code"));
  perform(control, posting(form.getAttribute("action"), fields), {
    succeeded() {
      draft = { row: null, codes: [] };
      history.replaceState(null, "", form.dataset.next);
    },
  });
}

addEventListener("submit", (event) => {
  if (event.target.id !== "marks") return;
  event.preventDefault();
  event.stopPropagation();
  if (!nWaiting) save(event.submitter ?? $("save"));
}, true);

addEventListener("change", ({ target }) => {
  if (target.name === "code") draft = { row: $("marks").dataset.row, codes: ticked().map(({ value }) => value) };
});

const controlFor = (key) => ({ Enter: $("save") ?? $("draw"), 0: $("none"), ArrowLeft: $("back") })[key]
  ?? [...document.querySelectorAll("#marks [name=code]")].find((box) => box.dataset.key === key);

const pressed = [];
async function followKeys() {
  for (; pressed.length; pressed.shift()) {
    await usersWork;
    controlFor(pressed[0])?.click();
  }
}

addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("select, textarea, input:not([type=checkbox])")) return key === "Escape" && target.blur();
  if (key === "Enter" && target.matches("a, button")) return;
  if (key === "+") $("new-code").focus();
  else if (!controlFor(key) && !(key === "ArrowLeft" && nWaiting)) return;
  event.preventDefault();
  // A key that is held down would save many texts unread.
  if (key !== "+" && !event.repeat && pressed.push(key) === 1) followKeys();
});

let isAsking = false;
let isBehind = false;
async function showMargin() {
  if ((isBehind = isAsking)) return;
  isAsking = true;
  const said = await fetch($("margin").dataset.address).then((response) => response.json()).catch(() => null);
  isAsking = false;
  if (said !== null) $("margin").textContent = said;
  if (isBehind) showMargin();
}

addEventListener("refreshed", () => {
  if ($("marks")?.dataset.row === draft.row) {
    for (const box of document.querySelectorAll("#marks [name=code]")) box.checked = draft.codes.includes(box.value);
  }
  if (!$("new-code").value) $("text")?.focus({ preventScroll: true });
  showMargin();
});
showMargin();
