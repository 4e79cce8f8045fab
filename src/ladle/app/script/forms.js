// Forms are posted without leaving the page, so a problem is shown in place and what was typed stays.

function clearProblems() {
  for (const node of document.querySelectorAll("#problem")) node.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

// Under the field, if the server names one; else under the row of the control that was used.
function showProblem(control, message, fieldName) {
  clearProblems();
  const field = fieldName && control.closest("form")?.querySelector(`[name="${fieldName}"]`);
  const anchor = field || control;
  const problem = Object.assign(html("p", { id: "problem", class: "problem", role: "alert" }, message), { anchor });
  const row = anchor.closest(".adding, .heading, #topic-table") ?? anchor.closest(".tools, .fields, .chips, .check, .cards, .figures") ?? anchor;
  if (!row.isConnected || row.closest("nav")) $("main").prepend(problem);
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
  if (!unsaved.size) setBusy(true); // else the browser asks first, and the user may stay
  location.assign(address);
}

// Returns the address to go to, if there is one. A problem is thrown.
async function outcomeOf(response) {
  const [, plain, encoded] = /filename(?:="(.+)"|\*=utf-8''(.+))/.exec(response.headers.get("content-disposition")) ?? [];
  const name = plain ?? (encoded && decodeURIComponent(encoded));
  if (name) {
    const url = URL.createObjectURL(await response.blob());
    html("a", { href: url, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60000);
    return null;
  }
  const outcome = await outcomeIn(response);
  if (outcome.problem) throw outcome;
  return outcome.next;
}

// One at a time and in order, so that no quick click is lost. With no request, the page is only refreshed.
let queue = Promise.resolve();
let usersWork = queue; // the same, without any later refresh that the page began by itself
let nWaiting = 0;
function perform(control, request, { succeeded, failed } = {}) {
  if (!nWaiting++) setBusy(true);
  usersWork = queue = queue.then(async () => {
    let next;
    try {
      const refused = request && await saveAll();
      if (refused && control.matches(".primary")) throw refused; // it would go ahead without that
      next = request && await outcomeOf(await request());
      if (request && !refused) clearProblems();
      succeeded?.();
      if (!next && nWaiting === 1) await refresh();
    } catch (error) {
      failed?.();
      if (error.problem) await refresh().catch(() => {}); // an earlier change may not be shown yet
      showProblem(error.control ?? control, error.problem ?? UNREACHABLE, error.field);
    }
    if (!--nWaiting) setBusy(false);
    if (next) go(next);
  });
}

addEventListener("refused", ({ detail }) => showProblem(detail.control, detail.problem));
addEventListener("kept", ({ detail }) => {
  if ($("problem")?.anchor === detail.control) clearProblems();
});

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
      for (const [input, value] of "clears" in form.dataset ? typed : []) {
        if (input.value !== value) continue;
        input.value = "";
        keepField(input);
      }
    },
    failed() {
      control.classList.remove("pressed");
      if (control.type === "checkbox") control.checked = !control.checked;
    },
  });
}

// A page is left only when all that was changed on it has been saved.
function leaveFor(address) {
  queue = queue.then(saveAll).then(() => go(address));
}

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  event.preventDefault();
  if (!event.submitter?.matches(".pressed")) submit(event.target, event.submitter ?? document.activeElement);
});

addEventListener("change", ({ target }) => {
  const { form } = target;
  if (!form || !("instant" in form.dataset)) return;
  if (form.method === "post") return submit(form, target);
  sessionStorage.setItem("ladle-focus", [...document.querySelectorAll("main select, main input")].indexOf(target));
  const fields = new URLSearchParams(new FormData(form));
  const topic = new URL(location).searchParams.get("topic");
  if (topic && target.name !== "version") fields.set("topic", topic);
  leaveFor(`${form.getAttribute("action")}?${fields}`);
});

addEventListener("click", (event) => {
  const { use } = event.target.dataset;
  if (use) {
    $("k").value = use;
    keepField($("k"));
    $("start").focus();
  }
  const link = event.target.closest("a[href^='/']:not([download], [target])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const address = link.getAttribute("href");
  if (!("inPlace" in link.dataset)) return leaveFor(address);
  usersWork = queue = queue.then(() => {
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
  if (key === "Enter" && target.dataset.submitter && !event.isComposing && !event.shiftKey) {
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
  queue.then(saveAll).then(() => location.reload());
};
$("catch-up").onclick = () => saveAll().then(() => location.reload());
addEventListener("pageshow", () => setBusy(false));

// The token has become a cookie. The version is named, so that a newer one can't take its place.
const ownAddress = new URL(location);
ownAddress.searchParams.delete("token");
if (data.version) ownAddress.searchParams.set("version", data.version);
history.replaceState(null, "", ownAddress);
document.querySelectorAll("main select, main input")[sessionStorage.getItem("ladle-focus")]?.focus({ preventScroll: true });
sessionStorage.removeItem("ladle-focus");
