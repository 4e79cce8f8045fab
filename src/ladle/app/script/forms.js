// Forms are posted without leaving the page, so a problem is shown in place and what was typed stays.
// Afterwards the page is fetched again, and its parts that are marked data-live are replaced.

const here = () => location.pathname + location.search;
const UNREACHABLE = say("The app doesn't answer. Start it again, and open the address that it prints. What was saved is kept.");

function clearProblems() {
  for (const node of document.querySelectorAll("#problem")) node.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

// Under the field, if the server names one; else under the row of the control that was used.
function showProblem(control, message, fieldName) {
  clearProblems();
  const field = fieldName && control.closest("form")?.querySelector(`[name="${fieldName}"]`);
  const anchor = field || control;
  const problem = html("p", { id: "problem", class: "problem", role: "alert" }, message);
  const row = anchor.closest(".tools, .fields, .chips, .check, .cards, .figures") ?? anchor;
  if (!row.isConnected) $("main").prepend(problem);
  else if (row.closest(".strip")) row.closest(".strip").before(problem);
  else row.after(problem);
  if (problem.closest("details")) problem.closest("details").open = true;
  if (field) fill(field, { "aria-invalid": true, "aria-describedby": "problem" }, []).focus();
  problem.scrollIntoView({ block: "nearest" });
}

// Work that takes a while says what it is doing.
let busyTimer;
function setBusy(isBusy) {
  clearInterval(busyTimer);
  $("busy").hidden = true;
  $("main").setAttribute("aria-busy", isBusy);
  if (!isBusy) return;
  const timer = (busyTimer = setInterval(async () => {
    const text = await fetch("/activity").then((response) => response.json()).catch(() => null);
    if (timer === busyTimer && $("main").ariaBusy === "true") Object.assign($("busy"), { textContent: `${text}…`, hidden: !text });
  }, 400));
}

function go(address) {
  setBusy(true);
  location.assign(address);
}

async function refresh(address = here()) {
  const response = await fetch(address);
  if (response.redirected || !response.ok) return go(address);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const old of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(old.id);
    const source = fresh?.outerHTML;
    if (!fresh || source === sources.get(old.id)) continue;
    sources.set(old.id, source);
    const place = [...old.querySelectorAll("button, a")].indexOf(document.activeElement);
    old.replaceWith(fresh);
    const controls = [...fresh.querySelectorAll("button, a")];
    if (place >= 0) (controls[place] ?? controls.at(-1) ?? $("main")).focus({ preventScroll: true });
  }
  dispatchEvent(new Event("refreshed"));
}
// Each live part as the server last sent it. One that hasn't changed keeps what was typed in it.
const sources = new Map([...document.querySelectorAll("[data-live]")].map((node) => [node.id, node.outerHTML]));

// Returns the address to go to, if there is one. A problem is thrown.
async function outcomeOf(response) {
  const name = /filename="(.+)"/.exec(response.headers.get("content-disposition"))?.[1];
  if (name) {
    const url = URL.createObjectURL(await response.blob());
    html("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60000);
    return null;
  }
  const outcome = response.status === 403 ? { problem: await response.text() } : await response.json();
  if (outcome.problem) throw outcome;
  return outcome.next;
}

// One at a time and in order, so that no quick click is lost.
let queue = Promise.resolve();
let nWaiting = 0;
function perform(control, request, { succeeded, failed } = {}) {
  if (!nWaiting++) setBusy(true);
  queue = queue.then(async () => {
    let next;
    try {
      next = await outcomeOf(await request());
      clearProblems();
      succeeded?.();
      if (!next && nWaiting === 1) await refresh();
    } catch (error) {
      failed?.();
      if (error.problem) await refresh().catch(() => {}); // an earlier change may not be shown yet
      showProblem(control, error.problem ?? UNREACHABLE, error.field);
    }
    if (!--nWaiting) setBusy(false);
    if (next) go(next);
  });
}

function posting(address, fields) {
  const body = new URLSearchParams([...fields, ["origin", here()], ["key", data.key ?? ""]]);
  return () => fetch(address, { method: "POST", body, keepalive: String(body).length < 30000 });
}

function submit(form, control) {
  const isButton = control.tagName === "BUTTON";
  const fields = new FormData(form, isButton ? control : null);
  const typed = [...form.querySelectorAll("input, textarea")].map((input) => [input, input.value]);
  control.classList.add("pressed");
  perform(control, posting(control.getAttribute("formaction") ?? form.getAttribute("action"), fields), {
    succeeded() {
      if (!control.matches(".chip")) control.classList.remove("pressed");
      for (const [input, value] of "clears" in form.dataset ? typed : []) if (input.value === value) input.value = "";
    },
    failed() {
      control.classList.remove("pressed");
      if (control.type === "checkbox") control.checked = !control.checked;
    },
  });
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (!event.submitter?.matches(".pressed")) submit(event.target, event.submitter ?? document.activeElement);
});

addEventListener("change", ({ target }) => {
  const { form } = target;
  if (form?.dataset.keep) perform(target, posting(form.dataset.keep, new FormData(form)));
  if (!form || !("instant" in form.dataset)) return;
  if (form.method === "post") return submit(form, target);
  sessionStorage.setItem("ladle-focus", [...document.querySelectorAll("main select, main input")].indexOf(target));
  go(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`);
});

addEventListener("click", (event) => {
  // The second half of a double click would hit the chip that has moved into this place.
  if (event.detail > 1 && event.target.closest("#frequent .chip, .chip.chosen")) event.preventDefault();
  const { use } = event.target.dataset;
  if (use) {
    $("k").value = use;
    $("start").focus();
    $("k").dispatchEvent(new Event("change", { bubbles: true }));
  }
  const link = event.target.closest("a[href^='/']:not([download], [target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  // A page is left only when all that was changed on it has been saved.
  queue = queue.then(() => {
    if (!("inPlace" in link.dataset)) return go(address);
    history.replaceState(null, "", address);
    return refresh().catch(() => showProblem(link, UNREACHABLE));
  });
});

// A row of chips is one stop for the Tab key. The arrow keys move within it.
function oneStopForChips() {
  for (const row of document.querySelectorAll(".chips")) {
    const chips = [...row.querySelectorAll(".chip")];
    const current = chips.includes(document.activeElement) ? document.activeElement : chips[0];
    for (const chip of chips) chip.tabIndex = chip === current ? 0 : -1;
  }
}
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (key === "Enter" && target.dataset.submitter && !event.isComposing) {
    event.preventDefault();
    $(target.dataset.submitter).click();
  }
  const step = { ArrowRight: "nextElementSibling", ArrowDown: "nextElementSibling", ArrowLeft: "previousElementSibling", ArrowUp: "previousElementSibling" }[key];
  if (!step || !target.matches(".chip")) return;
  event.preventDefault();
  target[step]?.focus();
  oneStopForChips();
});
addEventListener("refreshed", oneStopForChips);
oneStopForChips();

$("language").onchange = () => {
  document.cookie = `ladle-language=${$("language").value}; path=/; max-age=31536000; samesite=strict`;
  queue.then(() => location.reload());
};
// Another tab may have changed something meanwhile.
document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !nWaiting) queue = queue.then(() => refresh()).catch(() => {});
});
addEventListener("pageshow", () => setBusy(false));

// The token has become a cookie. The version is named, so that a newer one can't take its place.
const ownAddress = new URL(location);
ownAddress.searchParams.delete("token");
if (data.version) ownAddress.searchParams.set("version", data.version);
history.replaceState(null, "", ownAddress);
document.querySelectorAll("main select, main input")[sessionStorage.getItem("ladle-focus")]?.focus({ preventScroll: true });
sessionStorage.removeItem("ladle-focus");
