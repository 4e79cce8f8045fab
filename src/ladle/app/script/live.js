// Brings the page up to date. Parts that are marked data-live are replaced, fields that are marked
// data-keep get their saved values, and scripts redraw the parts that are marked data-drawn.
// If anything else has changed, the page says that it is behind.

const here = () => location.pathname + location.search;
const FOCUSABLE = "button, a, input, select, textarea";
const thingOf = ({ dataset, type, value }) =>
  [dataset.keep, dataset.fields, type === "checkbox" && !("whole" in dataset) ? value : ""].join(" ");

function fixedText(page) {
  const copy = page.querySelector("main").cloneNode(true);
  for (const node of copy.querySelectorAll("[data-live], [data-drawn], textarea, noscript")) node.remove();
  return copy.textContent.replace(/\s+/g, " ");
}
const firstText = fixedText(document);
// Each live part as the server last sent it. One that hasn't changed keeps what was ticked in it.
const sources = new Map([...document.querySelectorAll("[data-live]")].map((node) => [node.id, node.outerHTML]));

// Nothing moves under the pointer among chips, or under the cursor in a field.
const isInUse = (part) => part.querySelector(".chips:hover")
  || [keeping.edited, ...[...unsaved.values()].map(({ control }) => control)].some((control) => part.contains(control));

// Call it before a redraw. What it returns gives a new control the focus, with the same text selected.
function holdFocus() {
  const { value, selectionStart, selectionEnd } = document.activeElement;
  return (control) => {
    control?.focus({ preventScroll: true });
    if (Number.isInteger(selectionStart) && Number.isInteger(control?.selectionStart) && control.value === value) {
      control.setSelectionRange(selectionStart, selectionEnd);
    }
  };
}

function replaceLive(old, fresh) {
  sources.set(old.id, fresh.outerHTML);
  for (const details of fresh.querySelectorAll("details[id]")) details.open = $(details.id)?.open ?? details.open;
  const place = [...old.querySelectorAll(FOCUSABLE)].indexOf(document.activeElement);
  const giveFocus = holdFocus();
  old.replaceWith(fresh);
  const controls = [...fresh.querySelectorAll(FOCUSABLE)];
  if (place >= 0) giveFocus(controls[place] ?? controls.at(-1) ?? $("main"));
}

function showSavedValues(page) {
  const saved = new Map([...page.querySelectorAll("[data-keep]")].map((control) => [thingOf(control), control]));
  for (const control of document.querySelectorAll("[data-keep]:not([data-whole])")) {
    const fresh = saved.get(thingOf(control));
    const property = control.type === "checkbox" ? "checked" : "value";
    if (fresh && control !== keeping.edited && control[property] !== fresh[property]) control[property] = fresh[property];
  }
}

async function refresh(address = here()) {
  const { response, text, isCurrent } = await fetchLatest(address);
  if (response.redirected || response.status === 403) return go(address);
  const page = new DOMParser().parseFromString(text, "text/html");
  const fresh = JSON.parse(page.getElementById("data").textContent);
  const hasSameTopics = fresh.key === data.key;
  $("behind").hidden = hasSameTopics && fixedText(page) === firstText;
  if (isCurrent) showSavedValues(page);
  keeping.revision = isCurrent ? fresh.keeping.revision : null;
  for (const old of document.querySelectorAll("[data-live]")) {
    const part = page.getElementById(old.id);
    if (!part || part.outerHTML === sources.get(old.id)) continue;
    if (isInUse(old) || (!isCurrent && old.querySelector("[data-keep]"))) old.dataset.waits = "";
    else replaceLive(old, part);
  }
  announce("refreshed", isCurrent && hasSameTopics ? fresh : null);
}

function refreshSoon() {
  if (!nWaiting) queue = queue.then(() => refresh()).catch(() => {});
}

addEventListener("behind", refreshSoon);
addEventListener("kept", ({ detail: { control } }) => {
  if (control.dataset.keep?.startsWith("drafts.")) return; // nothing else on a page depends on one
  if ("reloads" in control.dataset) go(here());
  else if (control !== keeping.edited || "whenDone" in control.dataset) perform(control, null);
});
document.addEventListener("pointerleave", ({ target }) => {
  if (target.matches?.("[data-waits] .chips")) refreshSoon();
}, true);

function keepField(control) {
  const { dataset, type, value, checked } = control;
  if (!dataset.keep) return;
  const fields = [["field", dataset.keep], ...new URLSearchParams(dataset.fields)];
  if ("whole" in dataset) {
    const ticked = document.querySelectorAll(`[data-keep="${dataset.keep}"]:checked`);
    fields.push(...[...ticked].map((box) => ["value", box.value]));
  } else if (type === "checkbox") fields.push(["item", value], ["value", checked ? "on" : ""]);
  else fields.push(["value", value]);
  keep(control, thingOf(control), fields, "whenDone" in dataset);
}
whenTyped(window, keepField);
addEventListener("change", ({ target }) => {
  if (!("whenDone" in target.dataset)) return;
  keeping.edited = null;
  saveAll();
});
