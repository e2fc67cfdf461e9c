// The page of an index: topics, search, and each document with those most like it.

const MAX_HITS = 30, LABELLED_HITS = 5, MAX_SIMILAR = 8;

class Documents {
  noun = "document";
  regionNoun = "Topic";
  searchKey = "q";
  hasLongLabels = true;
  ringNote = "A ring is a document that is not on the map. It stands by the most similar ones that are.";

  static async load(data) {
    const { ids, texts, families } = await unpackJson(data.documents);
    const search = new TextSearch(texts, families, data.functionWords), space = Space.load();
    space.then(() => search.prepare());
    const example = data.map.regions[0].name.replace(/^\d+\. /, "").split(", ", 2).join(" ") || ids[0];
    return Object.assign(new Documents(), { ids, texts, search, space, example });
  }

  label = (item) => shortened(this.texts[item], 200).replace(/\s+/g, " ");

  stateOf(item) {
    return { doc: this.ids[item] };
  }

  cells(item) {
    return [this.ids[item], this.texts[item]];
  }

  list(ranking, query = "") {
    const terms = this.#terms(query);
    return list("passages", ranking.map(([item, score]) => {
      const state = { ...(query && { q: query }), ...this.stateOf(item) };
      const parts = highlighted(passage(this.texts[item], terms), terms);
      return row(state, parts, score?.toFixed(2), this.map.regionOf(item).colour);
    }));
  }

  answer({ doc, q }) {
    if (doc !== undefined) return this.#read(doc, q);
    if (q) return this.#find(q);
    const example = link({ q: this.example }, this.example);
    return { body: [hint("Click a dot to read it, pick a topic, or search. Try ", example)] };
  }

  #terms(query) {
    return query ? this.search.terms(query) : [];
  }

  #find(query) {
    const scores = this.search.scores(this.search.terms(query)), named = this.ids.indexOf(query);
    if (named >= 0) scores[named] = Infinity;
    const found = [...scores.keys()].filter((item) => scores[item] > 0);
    if (!found.length) return { heading: query, body: [notice("No document here has this id or these words.")] };
    const hits = best(scores, MAX_HITS, (item) => scores[item] > 0).map(([item]) => item);
    const summary = `Found ${counted(found.length, "document")}` + (named < 0 ? "" : ", first the one with this id");
    return {
      heading: query,
      body: [
        note(summary, found.length > hits.length ? `. These are the best ${hits.length}.` : "."),
        this.list(hits.map((item) => [item]), query),
      ],
      marks: { items: hits.slice(0, LABELLED_HITS), found },
      rows: hits.map((item) => this.cells(item)),
    };
  }

  async #read(id, query) {
    const item = this.ids.indexOf(id);
    if (item < 0) return { heading: "No such document", body: [notice(`No document here has the id “${id}”.`)] };
    const ranking = (await this.space).nearest([[item, 1]], MAX_SIMILAR), near = ranking.map(([other]) => other);
    const region = this.map.clusters[item] + 1;
    return {
      heading: `Document ${id}`,
      body: [
        note("In topic ", link({ region }, this.map.regionOf(item).name)),
        make("p", { className: "text", dir: "auto" }, ...highlighted(this.texts[item], this.#terms(query))),
        make("h3", {}, "Most similar"),
        this.list(ranking),
      ],
      marks: { items: [item, ...near], lines: near.map((other) => [item, other]) },
      rows: ranking.map(([other, cosine]) => [...this.cells(other), +cosine.toFixed(2)]),
    };
  }
}

Explorer.start(Documents);
