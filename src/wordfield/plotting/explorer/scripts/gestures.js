// Mouse, touch and keys on the map.

const KEY_STEP = 60, ZOOM_STEP = 1.5;
const MOUSE = { slack: 7, reach: 14 }, FINGER = { slack: 14, reach: 24 }; // How far a click may slip, and miss.

/** Move the map's camera, and call `pick` with what was clicked, or with null. */
function listen(map, pick) {
  const move = (method, ...values) => {
    map.camera[method](...values);
    map.redraw();
    address.keepCamera(`${map.camera}`);
  };
  listenToPointers(map, move, pick);
  listenToKeys(map, move, pick);
}

function listenToPointers(map, move, pick) {
  const { canvas } = map, pointers = new Map();
  const kindOf = ({ pointerType }) => (pointerType === "mouse" ? MOUSE : FINGER);
  let isClick = false;

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    isClick = !pointers.size;
    pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
  };
  canvas.onpointermove = (event) => {
    const { pointerId, offsetX: x, offsetY: y } = event;
    if (!pointers.has(pointerId)) return hover(map, map.at(x, y, MOUSE.reach));
    const [oldX, oldY] = pointers.get(pointerId), other = [...pointers].find(([id]) => id !== pointerId)?.[1];
    isClick &&= Math.hypot(x - oldX, y - oldY) <= kindOf(event).slack;
    if (isClick) return;
    pointers.set(pointerId, [x, y]);
    const span = (left, top) => Math.hypot(left - other[0], top - other[1]) || 1;
    if (other) move("zoomBy", span(x, y) / span(oldX, oldY), ...other);
    else move("pan", x - oldX, y - oldY);
  };
  canvas.onpointerup = (event) => {
    const start = pointers.get(event.pointerId);
    if (pointers.delete(event.pointerId) && isClick) pick(map.at(...start, kindOf(event).reach));
  };
  canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    const factor = Math.exp(-pixels / (event.ctrlKey ? 100 : 400)); // A pinch on a touchpad sets ctrlKey.
    move("zoomBy", factor, event.offsetX, event.offsetY);
  }, { passive: false });
}

function hover(map, target) {
  map.canvas.style.cursor = target ? "pointer" : "";
  map.canvas.title = target ? target.region?.name ?? map.label(target.item) : "";
}

function listenToKeys(map, move, pick) {
  const anywhere = {
    "+": () => move("zoomBy", ZOOM_STEP),
    "=": () => move("zoomBy", ZOOM_STEP),
    "-": () => move("zoomBy", 1 / ZOOM_STEP),
    0: () => move("showAll"),
    ArrowLeft: () => move("pan", KEY_STEP, 0),
    ArrowRight: () => move("pan", -KEY_STEP, 0),
    ArrowUp: () => move("pan", 0, KEY_STEP),
    ArrowDown: () => move("pan", 0, -KEY_STEP),
    "/": () => {
      element("search").focus();
      element("search").select();
    },
  };
  element("zoom-in").onclick = anywhere["+"];
  element("zoom-out").onclick = anywhere["-"];
  element("zoom-all").onclick = anywhere[0];

  document.onkeydown = (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (key === "Escape") {
      pick(null);
      map.canvas.focus({ preventScroll: true });
    } else if (key === "Enter" && target === map.canvas) {
      pick(map.nearestDot(map.camera.width / 2, map.camera.height / 2, Infinity));
    } else if (Object.hasOwn(anywhere, key) && !target.matches("input")) anywhere[key]();
    else return;
    event.preventDefault();
  };
}
