// The view as it stands in the address: #word=piano, and `at` for a camera that the user has moved.

const SETTLE_MILLISECONDS = 150; // Browsers refuse a new address for every frame of a drag.

class Address {
  #isOwn = location.protocol !== "about:"; // A notebook's frame has no address, and its history is the notebook's.
  #timer;
  #isPassing = false;

  /** Call `show` with the state now, and whenever it changes. */
  watch(show) {
    this.show = show;
    const read = () => {
      clearTimeout(this.#timer);
      this.#isPassing = false;
      // A plus is itself, as in C++.
      this.state = Object.fromEntries(new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")));
      return show(this.state);
    };
    addEventListener("popstate", read);
    return read();
  }

  /** Show a view, from which Back returns to this one, unless this one was only `passing`. */
  go(state, passing = false) {
    this.#write("replaceState");
    const isNew = !this.#isPassing && encoded({ ...state, at: "" }) !== encoded({ ...this.state, at: "" });
    [this.state, this.#isPassing] = [state, passing];
    this.#write(isNew ? "pushState" : "replaceState");
    return this.show(state);
  }

  keepCamera(at) {
    this.state = { ...this.state, at };
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#write("replaceState"), SETTLE_MILLISECONDS);
  }

  #write(method) {
    clearTimeout(this.#timer);
    if (this.#isOwn) history[method](null, "", `#${encoded(this.state)}`);
  }
}

const encoded = (state) => `${new URLSearchParams(state)}`.replaceAll("+", "%20").replaceAll("%2C", ",");
const address = new Address();
