"use strict";
// Elements, downloads and charts. Strings enter the page only as text nodes or attribute values.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const percent = (share, digits = 1) => `${(100 * share).toFixed(digits)}%`;
const clip = (text, length) =>
  [...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text;
const canvas = (width, height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, width, height, role: "group", "aria-label": label }, children.flat(2));
const label = (x, y, text, anchor = "start", kind = "soft") =>
  svg("text", { x, y, "text-anchor": anchor, class: kind }, text);

function download(name, type, text) {
  const url = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 10000);
}

function downloadTable(name, rows) {
  // The apostrophe keeps a spreadsheet from running text as a formula.
  const isFormula = (text) => /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) && !/^[-+]?\d+(\.\d+)?$/.test(text);
  const cell = (value) =>
    typeof value === "number" ? value : `"${isFormula(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
  download(name, "text/csv", `\ufeff${rows.map((row) => row.map(cell).join(",")).join("\r\n")}\r\n`);
}

function downloadChart(name, chart) {
  const copy = chart.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  const styled = ["fill", "fill-opacity", "opacity", "stroke", "stroke-width", "font-size", "font-family"];
  chart.querySelectorAll("*").forEach((node, place) => {
    const style = getComputedStyle(node);
    for (const property of styled) copies[place].setAttribute(property, style.getPropertyValue(property));
  });
  copy.style.background = getComputedStyle(document.body).backgroundColor;
  download(name, "image/svg+xml", new XMLSerializer().serializeToString(copy));
}

function showChart(figure, name, chart, rows) {
  const button = (text, action) => Object.assign(html("button", {}, text), { onclick: action });
  figure.replaceChildren(chart, button("Chart as SVG", () => downloadChart(`${name}.svg`, chart)));
  if (rows) figure.append(button("Numbers as CSV", () => downloadTable(`${name}.csv`, rows)));
}

function scale(low, high, from, to) {
  return (value) => from + ((value - low) / (high - low || 1)) * (to - from);
}

function ticks(low, high) {
  const rough = (high - low || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, n) => +((first + n) * step).toPrecision(10));
}

const points = (xs, ys) => xs.map((x, n) => `${x.toFixed(1)},${ys[n].toFixed(1)}`).join(" ");

// rows: { name, value, note } with either `second`, a paler bar, or an interval `low` to `high`.
function barChart(width, title, rows) {
  const left = Math.min(width * 0.36, "second" in rows[0] ? 170 : 230);
  const top = 26;
  const most = Math.max(...rows.map((row) => Math.max(row.value, row.second ?? 0, row.high ?? 0)));
  const x = scale(0, most, 0, width - left - 8 - 8 * Math.max(...rows.map((row) => row.note.length)));
  return canvas(width, top + 24 * rows.length, title, label(0, 13, clip(title, width / 6.5)), rows.map((row, n) => {
    const y = top + 24 * n;
    return svg("g", { class: "row" }, svg("title", {}, `${row.name}: ${row.note}`),
      label(left - 8, y + 14, clip(row.name, Math.floor((left - 8) / 8)), "end", "name"),
      svg("rect", { x: left, y: y + 2, width: x(row.value), height: "second" in row ? 11 : 16, class: "main" }),
      "second" in row
        ? svg("rect", { x: left, y: y + 14, width: x(row.second), height: 5, class: "pale" })
        : row.low === null ? [] : svg("line", { x1: left + x(row.low), x2: left + x(row.high), y1: y + 10, y2: y + 10, class: "range" }),
      label(width, y + 14, row.note, "end"));
  }));
}

// rows: { name, value, low, high, isClear }; `low` and `high` are null where there is no interval.
function dotChart(width, title, rows) {
  const [left, top] = [Math.min(width * 0.42, 290), 30];
  const bottom = top + 22 * rows.length;
  const values = [0, ...rows.flatMap((row) => [row.value, row.low ?? 0, row.high ?? 0])];
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const x = scale(least, most, left + 8, width - 20);
  const number = (value) => String(+value.toPrecision(2));
  const marks = ticks(least, most).filter((tick, n, all) => width > 500 || all.length < 5 || (n - all.indexOf(0)) % 2 === 0);
  return canvas(width, bottom + 22, title, label(0, 13, clip(title, width / 6.5)),
    marks.map((tick) => [
      svg("line", { x1: x(tick), x2: x(tick), y1: top - 4, y2: bottom, class: tick ? "rule" : "range" }),
      label(x(tick), bottom + 16, String(tick), "middle"),
    ]),
    rows.map(({ name, value, low, high, isClear }, n) => {
      const y = top + 22 * n + 10;
      return svg("g", { class: isClear ? "row clear" : "row" },
        svg("title", {}, `${name}: ${number(value)}${low === null ? "" : ` (${number(low)} to ${number(high)})`}`),
        label(left - 4, y + 4, clip(name, Math.floor(left / 7.5)), "end", "name"),
        low === null ? [] : svg("line", { x1: x(low), x2: x(high), y1: y, y2: y, class: "whisker" }),
        svg("circle", { cx: x(value), cy: y, r: 4, class: "dot" }));
    }));
}

function lineChart(width, title, { xs, ys, low, high, xLabels, format, notes, shadeFrom }) {
  const bottom = low ? 0 : Math.min(...ys);
  const top = Math.max(...ys, ...(high ?? []));
  const x = scale(xs[0], xs.at(-1), 52, width - 34);
  const y = scale(bottom, top, 232, 30);
  const across = xs.map(x);
  const edge = (values) => values.map((value, n) => y(value ?? ys[n]));
  const every = Math.ceil(xs.length / (width / 100));
  const marks = xLabels ? xs.map((at, n) => [at, xLabels[n]]).filter((_, n) => n % every === 0)
    : ticks(xs[0], xs.at(-1)).map((at) => [at, String(at)]);
  return canvas(width, 256, title, label(0, 13, clip(title, width / 6.5)),
    ticks(bottom, top).map((tick) => [
      svg("line", { x1: 52, x2: width - 34, y1: y(tick), y2: y(tick), class: "rule" }),
      label(46, y(tick) + 4, format(tick), "end"),
    ]),
    marks.map(([at, text]) => label(x(at), 250, text, "middle")),
    shadeFrom == null ? [] : svg("rect", { x: x(shadeFrom), y: 30, width: Math.max(0, width - 34 - x(shadeFrom)), height: 202, class: "band" }),
    low ? svg("polygon", { class: "band", points: points([...across, ...across.toReversed()], [...edge(high), ...edge(low).reverse()]) }) : [],
    svg("polyline", { class: "line", points: points(across, ys.map(y)) }),
    (notes ?? []).map((note, n) => svg("circle", { cx: across[n], cy: y(ys[n]), r: 3.5, class: "main" }, svg("title", {}, note))));
}

function sparkline(xs, ys) {
  const across = xs.map(scale(xs[0], xs.at(-1), 1, 109));
  const up = ys.map(scale(0, Math.max(...ys), 27, 2));
  return canvas(110, 28, "Share over time",
    svg("polygon", { class: "band", points: `1,27 ${points(across, up)} 109,27` }),
    svg("polyline", { class: "line", points: points(across, up) }));
}

// Circles start where the topics lie, and are nudged apart until they no longer hide each other.
function placeBubbles(width, height, places, shares, withNames) {
  const [gap, margin] = withNames ? [30, 60] : [6, 0];
  const bubbles = places.map(([x, y], n) => ({
    x: width * (0.12 + 0.76 * x) + (n % 7) / 10,
    y: height * (0.12 + 0.76 * y) + (n % 5) / 10,
    r: Math.sqrt((shares[n] * width * height * 0.16) / Math.PI),
  }));
  for (let round = 0; round < 40; round++) {
    bubbles.forEach((a, n) => {
      for (const b of bubbles.slice(n + 1)) {
        const [dx, dy] = [b.x - a.x, b.y - a.y];
        const distance = Math.sqrt(dx * dx + dy * dy) || 1;
        const push = Math.max(0, Math.max(a.r, 9) + Math.max(b.r, 9) + gap - distance) / distance / 2;
        a.x -= dx * push; a.y -= dy * push; b.x += dx * push; b.y += dy * push;
      }
      const side = Math.max(a.r + 10, margin);
      a.x = Math.min(Math.max(a.x, side), width - side);
      a.y = Math.min(Math.max(a.y, a.r + 10), height - a.r - 22);
    });
  }
  return bubbles;
}
