// Charts. Each has its title, axes and key inside it, so that a download stands alone.

const FONT = 'Arial, Helvetica, "Noto Sans CJK SC", sans-serif';
const [TEXT_SIZE, LINE, PAPER_WIDTH] = [12, 15, 720];
const ruler = html("canvas").getContext("2d");
let rulerFont;
const UNBROKEN = new RegExp(String.raw`${UNSPACED}[，。；：、）]*\s*|(?:(?!${UNSPACED})\S)+\s*`, "gu");

function measure(text, size = TEXT_SIZE, weight = "") {
  const font = `${weight} ${size}px ${FONT}`;
  if (font !== rulerFont) ruler.font = rulerFont = font;
  return ruler.measureText(text).width;
}
// A line's height, and how far its baseline lies below its middle, in sizes of the type.
// Both depend on which of the fonts the reader has.
function lineBox(text) {
  measure(text, 100);
  const { fontBoundingBoxAscent: above, fontBoundingBoxDescent: below } = ruler.measureText(text);
  return { height: Math.max(isUnspaced(text) ? 1.46 : 1.18, (above + below) / 100), drop: (above - below) / 200 };
}
const widest = (texts) => texts.reduce((most, text) => Math.max(most, measure(text)), 0);
const label = (x, y, text, anchor = "start", kind = "soft", size = TEXT_SIZE) =>
  svg("text", { x, y, "text-anchor": anchor, class: kind, "font-size": size }, text);

const NAME_LINES = 20; // enough for any name to stand whole

// Lines break at spaces or between Chinese characters, and inside a word only if they must.
function wrap(text, width, mostLines, size = TEXT_SIZE, weight = "") {
  const fits = (line) => measure(line.trimEnd(), size, weight) <= width;
  if (fits(text)) return [text.trim()];
  const pieces = text.slice(0, 300 * mostLines).match(UNBROKEN) ?? [];
  const lines = [""];
  for (const piece of pieces.flatMap((whole) => (fits(whole) ? whole : [...whole]))) {
    if (fits(lines.at(-1) + piece) || !lines.at(-1)) lines[lines.length - 1] += piece;
    else if (lines.length < mostLines) lines.push(piece);
    else {
      const last = [...lines.pop().trimEnd()];
      while (last.length && !fits(`${last.join("")}…`)) last.pop();
      lines.push(`${last.join("")}…`);
      break;
    }
  }
  return lines.map((line) => line.trim());
}
const stacked = (x, y, lines, ...style) => lines.map((line, n) => label(x, y + LINE * n, line, ...style));

// `body` is drawn from 0 down to `height`, under the title and over the caption.
function chartOf(width, height, { title, caption }, ...body) {
  const heading = wrap(title, width, 4, 14, "bold");
  const notes = caption ? wrap(caption, width, 8) : [];
  const top = 18 * heading.length + 8;
  const bottom = top + height + (notes.length ? LINE * notes.length + 8 : 0);
  return svg("svg", { viewBox: `0 0 ${width} ${bottom}`, width, height: bottom, role: "group", "aria-label": title, "font-family": FONT },
    svg("g", { "font-weight": "bold" }, heading.map((line, n) => label(0, 14 + 18 * n, line, "start", "title", 14))),
    svg("g", { transform: `translate(0 ${top})` }, body),
    stacked(0, top + height + LINE + 2, notes));
}

// All at once, since to ask for a width lays the whole page out again.
let figureWidths;
function measureFigures() {
  figureWidths = new Map([...document.querySelectorAll("figure")].map(({ id, clientWidth }) => [id, clientWidth]));
}

// `draw` takes a width, so a download is the same from a phone as from a desk.
function showChart(id, about, draw, rows, mostWidth = Infinity) {
  $(id).replaceChildren(html("div", {}, draw(Math.min(mostWidth, Math.max(280, figureWidths.get(id))))),
    button(say("Chart as SVG"), () => downloadChart(about, draw(PAPER_WIDTH))));
  if (rows) $(id).append(button(say("Numbers as CSV"), () => downloadTable(about, rows)));
}

function scale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

// Round numbers from at most `low` to at least `high`, so that an axis clips nothing.
function ticks(low, high, about = 6) {
  const rough = (high - low || Math.abs(high) || 1) / Math.max(2, about);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(2, Math.ceil(high / step) - first + 1);
  return Array.from({ length }, (_, n) => +((first + n) * step).toPrecision(10));
}
const asPercent = (share) => `${+(100 * share).toPrecision(6)}%`;
const points = (xs, ys) => xs.map((x, n) => `${x.toFixed(1)},${ys[n].toFixed(1)}`).join(" ");

// marks: [x, text]. A label that would touch the one before it, or an edge, is left out.
function bottomAxis(width, y, from, to, marks, name) {
  let end = -8;
  const lines = wrap(name, width, 2);
  const half = widest(lines) / 2;
  const drawn = [
    svg("line", { x1: from, x2: to, y1: y, y2: y, class: "range" }),
    marks.map(([x, text]) => {
      const reach = measure(text) / 2;
      if (x - reach < end + 8 || x + reach > width) return [];
      end = x + reach;
      return [svg("line", { x1: x, x2: x, y1: y, y2: y + 4, class: "range" }), label(x, y + 19, text, "middle", "soft tick")];
    }),
    stacked(Math.min(Math.max((from + to) / 2, half), width - half), y + 37, lines, "middle", "axis"),
  ];
  return [drawn, y + 26 + LINE * lines.length];
}

// Named rows over an axis. `mark` draws a row, given the scale and the row's middle.
function rowChart(width, texts, rows, [low, high], format, mark) {
  const left = Math.min(width * 0.42, widest(rows.map((row) => row.name)) + 12);
  const right = width - Math.max(20, widest(rows.map((row) => row.note ?? "")) + 10);
  const marks = ticks(low, high, (right - left) / 60);
  const x = scale(marks[0], marks.at(-1), left, right);
  let y = 0;
  const drawn = rows.map((row) => {
    const lines = wrap(row.name, left - 10, NAME_LINES);
    const [top, height] = [y, LINE * lines.length + 8];
    y += height;
    return svg("g", { class: row.isClear ? "row clear" : "row" }, svg("title", {}, `${row.name}: ${row.tip ?? row.note}`),
      stacked(left - 8, top + LINE, lines, "end", "name"), mark(row, x, top + height / 2),
      row.note ? label(width, top + height / 2 + 4, row.note, "end") : []);
  });
  const [axis, bottom] = bottomAxis(width, y + 2, left, right, marks.map((at) => [x(at), format(at)]), texts.axis);
  return chartOf(width, bottom, texts,
    marks.map((at) => svg("line", { x1: x(at), x2: x(at), y1: 0, y2: y + 2, class: at ? "rule" : "range" })), drawn, axis);
}

// rows: { name, value, note } with either `second`, a paler bar, or an interval `low` to `high`.
function barChart(width, texts, rows) {
  const most = Math.max(...rows.map((row) => Math.max(row.value, row.second ?? 0, row.high ?? 0)));
  return rowChart(width, texts, rows, [0, most], asPercent, (row, x, y) => [
    svg("rect", { x: x(0), y: y - 8, width: x(row.value) - x(0), height: "second" in row ? 11 : 16, class: "main" }),
    "second" in row ? svg("rect", { x: x(0), y: y + 4, width: x(row.second) - x(0), height: 5, class: "pale" })
      : row.low === null ? [] : svg("line", { x1: x(row.low), x2: x(row.high), y1: y, y2: y, class: "range" }),
  ]);
}

// rows: { name, value, low, high, isClear, tip }; `low` and `high` are null with no interval.
function dotChart(width, texts, rows) {
  const ends = [Math.min, Math.max].map((choose) => rows.reduce((end, row) => choose(end, row.value, row.low ?? 0, row.high ?? 0), 0));
  return rowChart(width, texts, rows, ends, String, ({ value, low, high }, x, y) => [
    low === null ? [] : svg("line", { x1: x(low), x2: x(high), y1: y, y2: y, class: "whisker" }),
    svg("circle", { cx: x(value), cy: y, r: 4, class: "dot" }),
  ]);
}

// The places in `run` that have an interval, in unbroken stretches.
function withIntervals(run, low) {
  const found = [[]];
  for (const n of run) {
    if (low[n] === null) found.push([]);
    else found.at(-1).push(n);
  }
  return found.filter((stretch) => stretch.length);
}

// `runs` are the places that a line joins. A point with no interval is hollow, and breaks the band.
function lineChart(width, texts, { xs, ys, low, high, xLabels, format, notes, shadeFrom, runs = [[...xs.keys()]] }) {
  const extreme = (choose, values) => values.reduce((a, b) => choose(a, b ?? a), ys[0]);
  const levels = ticks(low ? 0 : extreme(Math.min, ys), extreme(Math.max, [...ys, ...(high ?? [])]));
  const marks = xLabels ? xs.map((at, n) => [at, xLabels[n]])
    : ticks(xs[0], xs.at(-1)).filter((at) => at >= xs[0] && at <= xs.at(-1)).map((at) => [at, String(at)]);
  const [left, floor] = [widest(levels.map(format)) + 32, 210];
  const right = width - widest(marks.map(([, text]) => text)) / 2 - 4;
  const x = scale(xs[0], xs.at(-1), left, right);
  const y = scale(levels[0], levels.at(-1), floor, 6);
  const across = xs.map(x);
  const edge = (places, values) => points(places.map((n) => across[n]), places.map((n) => y(values[n])));
  const band = (places) => (places.length > 1
    ? svg("polygon", { class: "band", points: `${edge(places, high)} ${edge(places.toReversed(), low)}` })
    : svg("rect", { class: "band", x: across[places[0]] - 3, y: y(high[places[0]]), width: 6, height: y(low[places[0]]) - y(high[places[0]]) }));
  const every = xLabels ? Math.ceil((xs.length * (widest(xLabels) + 30)) / (right - left)) : 1;
  const [axis, bottom] = bottomAxis(width, floor, left, right, marks.filter((_, n) => n % every === 0).map(([at, text]) => [x(at), text]), texts.axis);
  return chartOf(width, bottom, texts,
    levels.map((level) => [
      svg("line", { x1: left, x2: right, y1: y(level), y2: y(level), class: "rule" }),
      label(left - 6, y(level) + 4, format(level), "end", "soft tick"),
    ]),
    svg("g", { transform: `translate(14 ${floor / 2}) rotate(-90)` }, label(0, 0, texts.upright, "middle", "axis")),
    shadeFrom == null ? [] : svg("rect", { x: Math.max(left, x(shadeFrom)), y: 6, width: Math.max(0, right - Math.max(left, x(shadeFrom))), height: floor - 6, class: "band" }),
    low ? runs.flatMap((run) => withIntervals(run, low)).map(band) : [],
    runs.map((run) => svg("polyline", { class: "line", points: edge(run, ys) })),
    (notes ?? []).map((note, n) => svg("circle", { cx: across[n], cy: y(ys[n]), r: 3.5, class: low[n] === null ? "dot" : "main" }, svg("title", {}, note))),
    axis);
}

// rows: { name, values }, with a share for each of `columns`. A narrow screen scrolls sideways.
function heatMap(width, texts, columns, rows) {
  const left = Math.min(220, widest(rows.map((row) => row.name)) + 12);
  const headings = columns.map((name) => wrap(name, 130, 1)[0]);
  const cell = Math.max(22, Math.min(90, Math.floor((width - left) / columns.length)));
  const isUpright = widest(headings) > cell - 6;
  const top = isUpright ? widest(headings) + 10 : 20;
  const most = rows.reduce((found, row) => Math.max(found, ...row.values), 0);
  const middle = (n) => left + cell * (n + 0.5);
  let bottom = top;
  const placed = rows.map((row) => {
    const lines = wrap(row.name, left - 10, NAME_LINES);
    const [y, height] = [bottom, 20 + LINE * (lines.length - 1)];
    bottom += height + 1;
    return { ...row, lines, y, height };
  });
  return chartOf(Math.max(width, left + cell * columns.length), bottom, texts,
    headings.map((text, n) => svg("g", { transform: `translate(${middle(n) + (isUpright ? 4 : 0)} ${top - 6}) rotate(${isUpright ? -90 : 0})` },
      label(0, 0, text, isUpright ? "start" : "middle"))),
    placed.map(({ name, values, lines, y, height }) => svg("g", { transform: `translate(0 ${y})` },
      stacked(left - 8, 14, lines, "end", "name"),
      values.map((value, n) => svg("g", {}, svg("title", {}, `${name}, ${columns[n]}: ${percent(value)}`),
        svg("rect", { x: left + cell * n, width: cell - 1, height, class: "main", "fill-opacity": (value / most).toFixed(3) }),
        label(middle(n), height / 2 + 4, (100 * value).toFixed(0), "middle", value > 0.7 * most ? "on-main" : "name", 11))))));
}

function sparkline(xs, ys) {
  const across = xs.map(scale(xs[0], xs.at(-1), 1, 109));
  const up = ys.map(scale(0, Math.max(...ys), 27, 2));
  return svg("svg", { viewBox: "0 0 110 28", width: 110, height: 28, role: "img", "aria-label": say("Share over time") },
    svg("polygon", { class: "band", points: `1,27 ${points(across, up)} 109,27` }),
    svg("polyline", { class: "line", points: points(across, up) }));
}
