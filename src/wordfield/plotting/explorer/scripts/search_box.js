// The search box. Enter asks for the text as it was typed; a completion counts only once it is chosen.

class SearchBox {
  #matches = [];
  #chosen = -1;

  /** `complete` lists completions of a text, and `ask` answers one. An empty box asks for the example. */
  constructor({ noun, example, complete = () => [] }, ask) {
    const box = (this.box = element("search"));
    this.ask = ask;
    box.placeholder = `Search ${noun}s, such as “${example}”`;
    box.oninput = () => this.#list(complete(box.value));
    box.onblur = () => this.#list([]);
    box.onkeydown = (event) => {
      if (event.isComposing) return; // Those keys belong to an input method.
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key], places = this.#matches.length + 1;
      if (step) this.#list(this.#matches, ((this.#chosen + 1 + step + places) % places) - 1);
      else if (event.key === "Enter") ask(this.#matches[this.#chosen] ?? (box.value.trim() || example));
      else return;
      event.preventDefault();
    };
    element("matches").onmousedown = (event) => event.preventDefault(); // A blur would close the list before the click.
  }

  show(text) {
    this.box.value = text;
    this.#list([]);
  }

  #list(matches, chosen = -1) {
    [this.#matches, this.#chosen] = [matches, chosen];
    const options = matches.map((text, i) => {
      const state = { id: `match-${i}`, role: "option", ariaSelected: i === chosen };
      return make("li", { ...state, onclick: () => this.ask(text) }, text);
    });
    element("matches").replaceChildren(...options);
    element("matches").hidden = !matches.length;
    this.box.ariaExpanded = matches.length > 0;
    this.box.setAttribute("aria-activedescendant", chosen < 0 ? "" : `match-${chosen}`);
  }
}
