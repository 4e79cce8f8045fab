// Places boxes so that none covers another: the map's topics, and the words of a cloud.

// Each box { x, y, w, h } in turn moves from its centre along a spiral to the first free place.
// The whole is as tall as it needs to be. Its top is then 0, and its height is returned.
function pack(boxes, width, step, flatness = 1) {
  const placed = [];
  for (const box of boxes) {
    const [x, y] = [box.x, box.y];
    const covers = (other) => 2 * Math.abs(other.x - box.x) < other.w + box.w && 2 * Math.abs(other.y - box.y) < other.h + box.h;
    let obstacle = null;
    for (let angle = 0; ; angle += step / Math.max(step, (step * angle) / 6)) {
      const reach = (step * angle) / 6;
      box.x = Math.min(Math.max(x + reach * Math.cos(angle), box.w / 2), width - box.w / 2);
      box.y = y + (reach * Math.sin(angle)) / flatness;
      if (!(obstacle && covers(obstacle)) && !(obstacle = placed.find(covers))) break;
    }
    placed.push(box);
  }
  const top = Math.min(...boxes.map((box) => box.y - box.h / 2));
  for (const box of boxes) box.y -= top;
  return Math.max(...boxes.map((box) => box.y + box.h / 2));
}
