const MOST_MATCHES = 8, MOST_ANSWERS = 5, KEY_STEP = 60, ZOOM_STEP = 1.5, CLICK_SLACK = 5;

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const space = new Space(data);
const view = new MapView(element("map"), data);
element("caption").textContent = data.caption;
element("analogies").hidden = data.noun !== "word";

/** Make an element. Words enter the page only as its children, which are always text. */
function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const isOnMap = (word) => word < space.size;

function list(id, ranking, digits) {
  const rows = ranking.map(([word, cosine]) => {
    const state = isOnMap(word) ? { onclick: () => follow(word) } : { disabled: true, title: "Not on the map" };
    const parts = [make("bdi", {}, space.words[word]), make("data", { value: cosine }, cosine.toFixed(digits))];
    return make("li", {}, make("button", { type: "button", ...state }, ...parts));
  });
  element(id).replaceChildren(...rows);
}

// Neighbours

const hint = element("word-note").textContent;

function select(word) {
  const ranking = word < 0 ? [] : space.neighbours(word);
  const near = ranking.map(([other]) => other).filter(isOnMap);
  const note = `Nearest by cosine, among all ${data.vocabulary.toLocaleString("en")} ${data.noun}s.`;
  const greyNote = near.length < ranking.length ? " Grey words are not on the map." : "";
  element("word").textContent = space.words[word] ?? "";
  element("word-note").textContent = word < 0 ? hint : note + greyNote;
  list("neighbours", ranking, 3);
  view.highlight(word < 0 ? {} : { words: [word, ...near], lines: near.map((other) => [word, other]) });
}

/** Go to a word in a list. Its button may vanish, so the keyboard carries on from the new list. */
function follow(word) {
  select(word);
  view.goTo(word);
  if (document.activeElement === document.body) element("neighbours").querySelector(":enabled")?.focus();
}

// Search

const search = element("search");
let matches = [], current = 0;

function showMatches(isOpen) {
  const rows = matches.map((word, i) => {
    const state = { id: `match-${i}`, role: "option", ariaSelected: i === current, onclick: () => choose(word) };
    return make("li", state, space.words[word]);
  });
  const none = make("li", { className: "note" }, `No ${data.noun} on the map matches.`);
  element("matches").replaceChildren(...(rows.length ? rows : [none]));
  element("matches").hidden = !isOpen;
  search.ariaExpanded = isOpen;
  search.setAttribute("aria-activedescendant", isOpen && rows.length ? `match-${current}` : "");
}

function choose(word) {
  search.value = space.words[word];
  [matches, current] = [[word], 0];
  showMatches(false);
  follow(word);
}

search.oninput = () => {
  [matches, current] = [space.search(search.value, MOST_MATCHES), 0];
  showMatches(search.value.trim() !== "");
};
search.onkeydown = (event) => {
  if (event.isComposing || !matches.length) return; // Those keys belong to an input method.
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    event.preventDefault();
    current = (current + step + matches.length) % matches.length;
    showMatches(true);
  } else if (event.key === "Enter") choose(matches[current]);
};
search.onblur = () => showMatches(false);
element("matches").onmousedown = (event) => event.preventDefault(); // A blur would close the list before the click.

// Analogies

function solve() {
  const typed = ["a", "b", "c"].map((id) => element(id).value);
  const [a, b, c] = typed.map((text) => space.find(text));
  const unknown = typed[[a, b, c].indexOf(-1)];
  const answers = unknown === undefined ? space.analogy(a, b, c, MOST_ANSWERS) : [];
  let note = "Nearest to B − A + C, among the words on the map.";
  if (unknown !== undefined) note = unknown.trim() ? `“${unknown}” is not on the map.` : "Fill in all three words.";
  element("analogy-note").textContent = note;
  list("answers", answers, 2);
  if (!answers.length) return;
  const best = answers[0][0];
  select(-1);
  view.highlight({ words: [best, a, b, c], arrows: [[a, b], [c, best]] });
  view.show([best, a, b, c]);
}

element("solve").onclick = solve;
element("analogy").onkeydown = (event) => {
  if (event.key === "Enter" && !event.isComposing && event.target.matches("input")) solve();
};

// Mouse, touch and keys

const canvas = view.canvas, pointers = new Map();
let travelled = 0;

canvas.onpointerdown = (event) => {
  if (event.button) return;
  canvas.setPointerCapture(event.pointerId);
  travelled = pointers.size ? Infinity : 0;
  pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
};
canvas.onpointermove = ({ pointerId, offsetX: x, offsetY: y }) => {
  if (!pointers.has(pointerId)) {
    const word = view.wordAt(x, y);
    canvas.style.cursor = word < 0 ? "" : "pointer";
    canvas.title = space.words[word] ?? "";
    return;
  }
  const [oldX, oldY] = pointers.get(pointerId);
  const other = [...pointers].find(([id]) => id !== pointerId)?.[1];
  pointers.set(pointerId, [x, y]);
  travelled += Math.hypot(x - oldX, y - oldY);
  if (other) {
    const span = (left, top) => Math.hypot(left - other[0], top - other[1]) || 1;
    view.zoom(span(x, y) / span(oldX, oldY), ...other);
  } else view.pan(x - oldX, y - oldY);
};
canvas.onpointerup = ({ pointerId, offsetX, offsetY }) => {
  if (pointers.delete(pointerId) && travelled < CLICK_SLACK) select(view.wordAt(offsetX, offsetY));
};
canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);
canvas.addEventListener("wheel", (event) => {
  event.preventDefault();
  const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
  view.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), event.offsetX, event.offsetY); // A pinch sets ctrlKey.
}, { passive: false });

const mapKeys = {
  ArrowLeft: () => view.pan(KEY_STEP, 0),
  ArrowRight: () => view.pan(-KEY_STEP, 0),
  ArrowUp: () => view.pan(0, KEY_STEP),
  ArrowDown: () => view.pan(0, -KEY_STEP),
  "+": () => view.zoom(ZOOM_STEP),
  "=": () => view.zoom(ZOOM_STEP),
  "-": () => view.zoom(1 / ZOOM_STEP),
  0: () => view.showAll(),
  Enter: () => select(view.nearestDot(view.width / 2, view.height / 2, Infinity)),
};
element("zoom-in").onclick = mapKeys["+"];
element("zoom-out").onclick = mapKeys["-"];
element("zoom-all").onclick = mapKeys[0];

document.onkeydown = (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") {
    select(-1);
    canvas.focus();
  } else if (target.matches("input") || (key === "Enter" && target.matches("button"))) return;
  else if (key === "/") {
    search.focus();
    search.select();
  } else if (Object.hasOwn(mapKeys, key)) mapKeys[key]();
  else return;
  event.preventDefault();
};
