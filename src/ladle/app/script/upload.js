// Files that are dropped or chosen. uploads.py says how they are sent.

const isHidden = (path) => path.split("/").slice(1).some((part) => part.startsWith("."));

// `files` are pairs of a path and a file.
function upload(form, files) {
  const size = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (size > data.limits.bytes || files.length > data.limits.files) return showProblem(form, pick(data.limits.said));
  const listing = JSON.stringify(files.map(([path, file]) => [path, file.size]));
  const body = new Blob([listing, "\n", ...files.map(([, file]) => file)]);
  const address = new URL(form.action);
  for (const [name, value] of [...new FormData(form), ["origin", here()]]) address.searchParams.set(name, value);
  const bar = form.querySelector("progress") ?? {};
  const hide = () => { bar.hidden = true; };
  perform(form, () => sent(address, body, bar), { succeeded: hide, failed: hide });
}

// Only the older XMLHttpRequest says how much has been sent.
const sent = (address, body, bar) => new Promise((resolve, reject) => {
  const request = new XMLHttpRequest();
  request.open("POST", address);
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { value: loaded / total, hidden: false });
  request.onload = () => resolve(new Response(request.response, { status: request.status }));
  request.onerror = reject;
  request.send(body);
});

async function filesIn(entry) {
  const path = entry.fullPath.slice(1);
  if (isHidden(path)) return [];
  if (entry.isFile) return [[path, await new Promise((resolve, reject) => entry.file(resolve, reject))]];
  const [reader, found] = [entry.createReader(), []];
  // A folder's entries come about a hundred at a time.
  for (let some; (some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length;) {
    found.push(...await Promise.all(some.map(filesIn)));
  }
  return found.flat();
}

addEventListener("click", ({ target }) => target.dataset.opens && $(target.dataset.opens).click());
addEventListener("change", ({ target }) => {
  if (target.type !== "file") return;
  const files = [...target.files].map((file) => [file.webkitRelativePath || file.name, file]);
  if (files.length) upload(target.form, files.filter(([path]) => !isHidden(path)));
  target.value = "";
});
// A file that is dropped on a list's field goes into that list.
const formUnder = (target) => target.closest?.(".adding")?.querySelector("[data-upload]") ?? $("drop");
// Anywhere on the page, since a file that misses would replace the page.
addEventListener("dragover", (event) => {
  event.preventDefault();
  $("drop")?.classList.add("over");
});
addEventListener("dragleave", () => $("drop")?.classList.remove("over"));
addEventListener("drop", async (event) => {
  if (![...event.dataTransfer.types].includes("Files")) return;
  event.preventDefault();
  $("drop")?.classList.remove("over");
  const form = formUnder(event.target);
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : [[file.name, file]];
  });
  try {
    if (form && items.length) upload(form, (await Promise.all(found)).flat());
  } catch {
    showProblem(form, say("The files did not arrive whole. Choose them again."));
  }
});
