// The map: a circle and a name for each topic, as near as they fit to where it lies.

const NAME_WIDTH = 116;
const layouts = new Map();

// Most names get the same room, so that renaming moves nothing unless a name needs more lines.
function layOut(room, nLines) {
  const n = topics.length;
  // On a phone many topics would make a ribbon, so the map is wider and scrolls.
  const width = Math.floor(Math.max(room, n > 30 ? Math.min(1200, 95 * Math.sqrt(n)) : 0));
  const ink = Math.min(2200 * n, 30 * width * Math.sqrt(n));
  const boxes = topics.map(({ share }, k) => {
    const r = Math.max(1, Math.sqrt((share * ink) / Math.PI));
    const rise = Math.max(r, 9);
    return { k, r, rise, w: Math.max(2 * r, Math.min(NAME_WIDTH, width / 3 - 6)) + 4, h: 2 * rise + LINE * nLines[k] + 4 };
  });
  const tall = Math.max(n > 5 ? 380 : 60, (1.35 * boxes.reduce((sum, { w, h }) => sum + w * h, 0)) / width);
  for (const box of boxes) [box.x, box.y] = [width * (0.1 + 0.8 * data.map[box.k][0]), tall * data.map[box.k][1]];
  const height = pack(boxes.toSorted((a, b) => b.r - a.r), width, n > 60 ? 16 : 8);
  return { width, height, boxes };
}

function mapChart(room) {
  const lines = topics.map((_, k) => wrap(nameOf(k), Math.min(NAME_WIDTH, room / 3 - 6), NAME_LINES));
  const nLines = lines.map(({ length }) => Math.max(length, topics.length > 60 ? 2 : 3));
  const key = `${room} ${nLines}`;
  if (!layouts.has(key)) layouts.set(key, layOut(room, nLines));
  const { width, height, boxes } = layouts.get(key);
  const texts = {
    title: say("Map of the {n_topics} topics", { n_topics: topics.length }),
    caption: say("Area is the share of all words. Topics that use the same words lie near each other; there are no axes, since direction means nothing."),
  };
  return chartOf(width, height, texts, boxes.map((box) => {
    const { k, x, r, rise, h } = box;
    const y = box.y - h / 2 + rise + 2;
    return svg("a", { href: `#topic-${k}`, class: k === state.chosen ? "chosen" : "" },
      svg("title", {}, topics[k].isCode ? titleOf(k) : `${titleOf(k)}: ${percent(topics[k].share)}`),
      svg("circle", { cx: x, cy: y, r, class: "bubble" }),
      label(x, y + 4, String(k), "middle", "number"),
      stacked(x, y + rise + 13, lines[k], "middle", "soft name"));
  }));
}

function showMap() {
  const scrolled = $("map-chart").firstChild?.scrollLeft ?? 0;
  showChart("map-chart", { name: "map" }, mapChart);
  $("map-chart").firstChild.scrollLeft = scrolled;
}
