// Making elements. Users' text enters the page only as their children, which are never read as HTML.

const element = (id) => document.getElementById(id);

function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const note = (...parts) => make("p", { className: "note" }, ...parts);
const notice = (...parts) => make("p", { className: "notice" }, ...parts);
const hint = (...parts) => make("p", { className: "hint" }, ...parts);
const joined = (parts) => parts.flatMap((part, i) => (i ? [", ", part] : [part]));

function swatch(colour) {
  const made = make("span", { className: "swatch" });
  made.style.background = colour;
  return made;
}

/** A link to another view. */
function link(state, ...parts) {
  const onclick = (event) => {
    event.preventDefault();
    address.go(state);
  };
  return make("a", { href: `#${encoded(state)}`, dir: "auto", onclick }, ...parts);
}

function row(state, parts, figure = "", colour = null) {
  const cells = [make("bdi", {}, ...parts), make("data", { value: figure }, figure)];
  return make("li", {}, link(state, ...(colour ? [swatch(colour)] : []), ...cells));
}

const list = (kind, rows) => make("ol", { className: `ranking ${kind}` }, ...rows);

/** Shorten text, never in the middle of a character. */
function shortened(text, most) {
  return text.length > most ? [...text.slice(0, most)].slice(0, -1).join("") + "…" : text;
}
