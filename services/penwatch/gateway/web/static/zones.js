// Drawing zones and floor points. Points are [x, y] in fractions of the picture.

const form = document.getElementById("zones");
const fields = form.elements;
const [easel, hint, list, floorFields, finishButton, undoButton] = [
  "easel", "hint", "drawn", "floor", "finish", "undo",
].map((id) => document.getElementById(id));
const NAMES = { FEEDER: "Feeder", DRINKER: "Drinker", IGNORE: "Ignore", FLOOR: "Floor" };
const HINTS = {
  FEEDER: "Tap the corners of the trough, in order. An animal that stands at it is eating.",
  DRINKER: "Tap the corners of the drinker, in order. A lowered head there is not eating.",
  IGNORE: "Tap the corners of what to leave out, such as the next pen.",
  FLOOR: "Tap four points of the floor in order around it, such as the pen's corners.",
};
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const { width, height } = easel.viewBox.baseVal;
const pairs = (flat) => flat.flatMap((x, at) => (at % 2 ? [] : [[x, flat[at + 1]]]));
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
const inside = (value) => Math.round(1e4 * Math.min(Math.max(value, 0), 1)) / 1e4;

const stored = JSON.parse(fields.drawing.value);
const shapes = stored.zones.map((zone) => ({
  kind: zone.kind.replace("ZONE_KIND_", ""),
  points: pairs(zone.corners),
}));
let open = null;
let dragged = null;
let cross = [0.5, 0.5];
const floor = () => shapes.find((shape) => shape.kind === "FLOOR");

function drawn(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS(easel.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return element;
}

function nameOf(shape) {
  const alike = shapes.filter((each) => each.kind === shape.kind);
  return NAMES[shape.kind] + (alike.length > 1 ? ` ${alike.indexOf(shape) + 1}` : "");
}

function paint() {
  const px = width / easel.clientWidth;
  easel.replaceChildren();
  for (const shape of shapes) {
    const group = drawn(easel, "g", { class: shape.kind, "font-size": 14 * px });
    const places = shape.points.map(([x, y]) => [x * width, y * height]);
    drawn(group, shape === open ? "polyline" : "polygon", { points: places.join(" ") });
    places.forEach(([x, y], at) => {
      drawn(group, "circle", { cx: x, cy: y, r: 6 * px }).point = shape.points[at];
      const above = y > 30 * px ? -12 : 22;
      if (shape.kind === "FLOOR") drawn(group, "text", { x, y: y + above * px }, "ABCD"[at]);
    });
    if (shape !== open && shape.kind !== "FLOOR") {
      const [x, y] = [0, 1].map((i) => places.reduce((sum, p) => sum + p[i], 0) / places.length);
      drawn(group, "text", { x, y: y + 5 * px }, nameOf(shape));
    }
  }
  const [x, y, arm] = [cross[0] * width, cross[1] * height, 14 * px];
  drawn(easel, "path", { class: "cross", d: `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}` });
}

function entry(shape) {
  const row = made("li", { className: "row" });
  const remove = made("button", { type: "button", className: "quiet", textContent: "Remove" });
  remove.ariaLabel = `Remove ${nameOf(shape)}`;
  remove.onclick = () => {
    discard(shape);
    update();
    easel.focus();
  };
  row.append(
    made("span", { className: `frame ${shape.kind}` }),
    made("span", { className: "what", textContent: `${nameOf(shape)}, ${shape.points.length} points` }),
    remove,
  );
  return row;
}

function update() {
  paint();
  list.replaceChildren(...(shapes.length ? shapes.map(entry) : [made("li", { textContent: "Nothing yet." })]));
  floorFields.hidden = floorFields.disabled = floor()?.points.length !== 4;
  finishButton.disabled = !open || !isWhole(open);
  undoButton.disabled = !open;
  const placed = fields.tool.value === "FLOOR" && !floorFields.hidden;
  hint.textContent = placed ? "Now give the distances between the four points." : HINTS[fields.tool.value];
}

function isWhole(shape) {
  return shape.points.length >= (shape.kind === "FLOOR" ? 4 : 3);
}

function discard(shape) {
  shapes.splice(shapes.indexOf(shape), 1);
  if (shape === open) open = null;
}

function addPoint(point) {
  const kind = fields.tool.value;
  if (!open && kind === "FLOOR" && floor()) return;
  if (!open) shapes.push((open = { kind, points: [] }));
  open.points.push(point);
  if (kind === "FLOOR" && isWhole(open)) open = null;
  update();
}

function finish() {
  if (open && isWhole(open)) open = null;
  update();
}

function undo() {
  open?.points.pop();
  if (open && !open.points.length) discard(open);
  update();
}

function pointOf(event) {
  const box = easel.getBoundingClientRect();
  return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height].map(inside);
}

// A finger on a corner drags it, and anywhere else scrolls the page.
easel.addEventListener("touchstart", (event) => event.target.point && event.preventDefault());
easel.onpointerdown = (event) => {
  dragged = event.target.point && { point: event.target.point, from: pointOf(event), moved: false };
  if (dragged) easel.setPointerCapture(event.pointerId);
};
easel.onpointermove = (event) => {
  if (!dragged) return;
  const [x, y] = pointOf(event);
  dragged.moved ||= Math.hypot(x - dragged.from[0], y - dragged.from[1]) > 0.01;
  if (dragged.moved) {
    dragged.point.splice(0, 2, x, y);
    paint();
  }
};
easel.onpointerup = (event) => {
  if (event.button) return;
  if (!dragged || !(dragged.moved || open?.points.includes(dragged.point))) addPoint(pointOf(event));
  else if (!dragged.moved) finish();
  dragged = null;
};
easel.onpointercancel = () => (dragged = null);
easel.onkeydown = (event) => {
  const step = STEPS[event.key];
  const action = { " ": () => addPoint([...cross]), Enter: finish, Backspace: undo }[event.key];
  if (!step && !action) return;
  event.preventDefault();
  if (action) return action();
  cross = cross.map((value, i) => inside(value + step[i] * (event.shiftKey ? 0.004 : 0.025)));
  paint();
};
finishButton.onclick = finish;
undoButton.onclick = undo;
for (const tool of fields.tool) {
  tool.onchange = () => {
    if (open && !isWhole(open)) discard(open);
    finish();
  };
}

const setMetres = (values) => values.forEach((value, at) => (fields.metres[at].value = value));
fields.width.oninput = fields.depth.oninput = () => {
  const [across, along] = [fields.width.value, fields.depth.value];
  setMetres([0, 0, across, 0, across, along, 0, along]);
};
if (stored.floor) {
  const [a, b, c] = pairs(stored.floor.metres);
  const between = (p, q) => +Math.hypot(p[0] - q[0], p[1] - q[1]).toFixed(2);
  shapes.push({ kind: "FLOOR", points: pairs(stored.floor.picture) });
  setMetres(stored.floor.metres);
  fields.width.value = between(a, b);
  fields.depth.value = between(b, c);
  fields.height.value = stored.floor.camera_height_m || "";
}

// A shape that is not whole is sent as it is, and the server says what it lacks.
form.addEventListener("submit", () => {
  finish();
  fields.drawing.value = JSON.stringify({
    zones: shapes
      .filter((shape) => shape.kind !== "FLOOR")
      .map((shape) => ({ kind: `ZONE_KIND_${shape.kind}`, corners: shape.points.flat() })),
    floor: floor() && {
      ...stored.floor,
      picture: floor().points.flat(),
      metres: [...fields.metres].filter((field) => field.value).map((field) => +field.value),
      camera_height_m: +fields.height.value,
    },
  });
});
new ResizeObserver(paint).observe(easel);
update();
