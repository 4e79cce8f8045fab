// Downloads. Each says which model it is from and what to bear in mind, and has a name of its own.
// `about` has a `name` for the file, and `notes`, which are sentences.

// A command is the last note, so that it is clear where it ends.
const notesOf = (about) => [pick(data.model), ...(about.notes ?? [])].filter(Boolean);

// Files that differ in their model or their notes get different endings.
function fileName(about, suffix) {
  let hash = 0x811c9dc5;
  for (const letter of [about.name, ...notesOf(about)].join()) hash = Math.imul(hash ^ letter.codePointAt(0), 0x01000193);
  const start = [...about.name.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")].slice(0, 60).join("").replace(/-$/, "");
  return `${start}-${(hash >>> 8).toString(16).padStart(6, "0")}.${suffix}`;
}

function download(name, type, text) {
  const url = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10000);
}

// The notes are a last column, so that the file is still a plain table.
function downloadTable(about, [header, ...rows]) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const isFormula = (text) => /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) && !/^[-+]?\d+(\.\d+)?$/.test(text);
  const quoted = (text) => `"${isFormula(text) ? "'" : ""}${text.replaceAll('"', '""').replace(CONTROLS, " ")}"`;
  const line = (cells) => `${cells.map((cell) => (typeof cell === "string" ? quoted(cell) : cell)).join(",")}\r\n`;
  const notes = notesOf(about).join(" ");
  const lines = [line([...header, "ladle_notes"]), ...rows.map((row) => line([...row, notes]))];
  download(fileName(about, "csv"), "text/csv", `\ufeff${lines.join("")}`);
}

// `make` returns what `downloadTable` takes.
const offerTable = (id, make) => $(id)?.addEventListener("click", () => downloadTable(...make()));

function downloadChart(about, chart) {
  const [drawnWidth, drawnHeight] = ["width", "height"].map((side) => Number(chart.getAttribute(side)));
  const lines = notesOf(about).flatMap((note) => wrap(note, drawnWidth, Infinity));
  chart.append(...stacked(0, drawnHeight + LINE, lines));
  const paper = document.body.appendChild(html("div", { class: "paper" }, chart));
  for (const link of chart.querySelectorAll("a")) link.replaceWith(svg("g", {}, [...link.childNodes]));
  for (const node of chart.querySelectorAll("text, rect, circle, line, polyline, polygon")) {
    const style = getComputedStyle(node);
    for (const property of ["fill", "fill-opacity", "opacity", "stroke", "stroke-width"]) {
      node.setAttribute(property, style.getPropertyValue(property).replace("px", ""));
    }
  }
  paper.remove();
  const [width, height] = [drawnWidth + 24, drawnHeight + LINE * lines.length + 28];
  fill(chart, { viewBox: `-12 -12 ${width} ${height}`, width, height }, []);
  chart.prepend(svg("title", {}, chart.getAttribute("aria-label")), svg("rect", { x: -12, y: -12, width, height, fill: "#fff" }));
  download(fileName(about, "svg"), "image/svg+xml", new XMLSerializer().serializeToString(chart).replace(CONTROLS, " "));
}

// XML has no way to hold these, and programs that read CSV stop at them.
const CONTROLS = /[\0-\x08\v\f\x0e-\x1f\ufffe\uffff]/g;
