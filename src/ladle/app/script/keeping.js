// Saves each thing by itself as it is typed, and notices what other tabs change.
// It sends the events "kept", "refused" and "behind". What was refused is tried again.

const UNREACHABLE = say("The app doesn't answer. Start it again, and open the address that it prints. What was saved is kept.");
const ownTab = Math.random().toString(36).slice(2);
const unsaved = new Map(); // the latest entry for each thing
const keeping = { ...data.keeping, turn: 0, sending: Promise.resolve(), edited: null };
const announce = (name, detail) => dispatchEvent(new CustomEvent(name, { detail }));

// An entry that `isHeld` waits until its field is left, since half a number is another number.
function keep(control, thing, fields, isHeld = false) {
  const earlier = unsaved.get(thing);
  const isTyped = control.matches("textarea, input:not([type=checkbox], [type=range])");
  const isFirst = (isTyped && keeping.edited !== control) || (earlier?.isFirst && !earlier.isSent);
  if (isTyped && control === document.activeElement) keeping.edited = control;
  unsaved.set(thing, { control, thing, fields, isHeld, isFirst, turn: ++keeping.turn });
  sendUnsaved();
}

function sendEntry({ thing, fields, isFirst, turn }) {
  const body = new URLSearchParams([...fields, ["thing", thing], ["tab", ownTab], ["turn", turn], ["key", data.key ?? ""]]);
  if (isFirst) body.set("first", "");
  return fetch(keeping.address, { method: "POST", body, keepalive: String(body).length < 30000 });
}

async function outcomeIn(response) {
  return response.status === 403 ? { problem: await response.text() } : response.json();
}

function sendUnsaved() {
  keeping.sending = keeping.sending.then(async () => {
    for (const entry of [...unsaved.values()].filter(({ isHeld }) => !isHeld)) {
      const hadFailed = entry.problem;
      entry.isSent = true;
      entry.problem = (await sendEntry(entry).then(outcomeIn).catch(() => ({ problem: UNREACHABLE }))).problem;
      if (unsaved.get(entry.thing) !== entry) continue;
      if (!entry.problem) unsaved.delete(entry.thing);
      if (!entry.problem || !hadFailed) announce(entry.problem ? "refused" : "kept", entry);
    }
  });
  return keeping.sending;
}

// Returns an entry that could not be saved, if there is one.
async function saveAll() {
  for (const entry of unsaved.values()) entry.isHeld = false;
  await sendUnsaved();
  return [...unsaved.values()].find(({ problem }) => problem);
}

// An answer `isCurrent` unless something was typed that it may lack.
async function fetchLatest(address) {
  await keeping.sending;
  const [turn, wasSaved] = [keeping.turn, !unsaved.size];
  const response = await fetch(address, { headers: { "Ladle-Refresh": "1" } });
  const text = await response.text();
  return { response, text, isCurrent: wasSaved && turn === keeping.turn };
}

// What an input method is still composing is not yet text.
function whenTyped(target, listener) {
  for (const type of ["input", "compositionend"]) target.addEventListener(type, (event) => event.isComposing || listener(event.target));
}

async function watchProject() {
  if (document.hidden || keeping.isWatching) return;
  keeping.isWatching = true;
  await sendUnsaved();
  const revision = await fetch(keeping.state).then((response) => response.json()).catch(() => keeping.revision);
  if (revision !== keeping.revision) announce("behind", revision);
  keeping.isWatching = false;
}

addEventListener("focusout", () => {
  if (keeping.edited) keeping.revision = null; // changes from elsewhere were kept out of that field
  keeping.edited = null;
  if (unsaved.size) saveAll();
});
addEventListener("pagehide", () => unsaved.forEach(sendEntry));
addEventListener("beforeunload", (event) => [...unsaved.values()].some(({ problem }) => problem) && event.preventDefault());
document.addEventListener("visibilitychange", watchProject);
setInterval(watchProject, 1500);
