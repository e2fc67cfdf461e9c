// The page: it shows the answer to whatever the address asks.
//
// A subject (words, documents or periods) has a `noun`, a `regionNoun`, an `example` and a `searchKey`, and gives
//   label(item)           an item's text on the map
//   stateOf(item)         the address of an item
//   cells(item)           its cells, to copy
//   list(ranking)         a list of [item, score] pairs
//   answer(state)         a `heading`, a `body` of elements, the map's `marks`, and any `rows` to copy

class Explorer {
  #turn = 0;

  static async start(Subject) {
    const data = JSON.parse(element("data").textContent), subject = await Subject.load(data);
    const map = await MapView.load(element("map"), data, subject);
    subject.map = map;
    window.explorer = new Explorer(data, subject, map);
    await address.watch((state) => explorer.show(state));
  }

  constructor({ model, caption, about }, subject, map) {
    Object.assign(this, { subject, map, name: element("title").textContent });
    this.searchBox = new SearchBox(subject, (text) => ask({ [subject.searchKey]: text }));
    listen(map, (target) => this.#pick(target));

    element("model").textContent = model;
    element("about").append(...[`${caption}.`, ...about].map((text) => make("p", {}, text)));
    element("regions-heading").textContent = `${subject.regionNoun}s`;
    element("regions").append(...map.regions.map(({ name, size, colour }, i) => {
      return row({ region: i + 1 }, [name], size.toLocaleString("en"), colour);
    }));

    element("save").onclick = () => savePng(map, document.title, caption);
    addEventListener("beforeprint", () => paintPicture(element("printed"), map, PRINT_SIZE, document.title, caption));
    element("copy").onclick = ({ target }) => (target.textContent = copyRows(this.rows) ? "Copied" : "Not copied");
  }

  async show(state) {
    const { map, subject } = this, turn = ++this.#turn, region = map.regions[state.region - 1];
    element("result").ariaBusy = true;
    this.searchBox.show(state[subject.searchKey] ?? "");
    const answer = await subject.answer(state);
    if (turn !== this.#turn) return; // A later question has overtaken this one.
    const { heading = "", body = [], marks = {}, rows = [] } = region ? this.#describe(region) : answer;
    const hadFocus = element("result").contains(document.activeElement);
    const isRinged = marks.items?.some((item) => item >= map.mapped) && subject.ringNote;
    this.rows = rows;
    document.title = heading ? `${heading} · ${this.name}` : this.name;
    element("heading").textContent = heading;
    element("answer").replaceChildren(...body, ...(isRinged ? [note(subject.ringNote)] : []));
    Object.assign(element("copy"), { hidden: !rows.length, textContent: "Copy" });
    element("result").ariaBusy = false;
    if (hadFocus) element("heading").focus({ preventScroll: true }); // Its link has gone.
    if (heading) reveal(element("result"));
    map.mark(marks);
    if (!map.camera.restore(state.at)) map.frameMarks();
  }

  /** A click on a dot leaves the camera where it is. */
  #pick(target) {
    if (target?.region) address.go({ region: this.map.regions.indexOf(target.region) + 1 });
    else address.go({ ...(target && this.subject.stateOf(target.item)), at: `${this.map.camera}` });
  }

  #describe({ name, size, members, dots }) {
    const { subject } = this;
    return {
      heading: name,
      body: [
        note(`The most typical of the ${counted(size, subject.noun)} in this ${subject.regionNoun.toLowerCase()}.`),
        subject.list(members.map((item) => [item])),
      ],
      marks: { found: dots },
      rows: members.map((item) => subject.cells(item)),
    };
  }
}

/** Answer what was typed. The keys then work the map, and a phone puts its keyboard away. */
function ask(state) {
  element("heading").focus({ preventScroll: true });
  return address.go(state);
}

/** Scroll the panel as little as shows a part, or its top. `scrollIntoView` would scroll a notebook too. */
function reveal(part) {
  const panel = element("panel"), outer = panel.getBoundingClientRect(), inner = part.getBoundingClientRect();
  const toTop = inner.top - outer.top - 8, toBottom = inner.bottom - outer.bottom + 8;
  if (inner.height < outer.height || toTop < 0 || toTop > outer.height / 2) {
    panel.scrollTop += Math.min(toTop, Math.max(toBottom, 0));
  }
}
