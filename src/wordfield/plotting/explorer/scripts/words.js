// The page of a set of word vectors: neighbours and analogies.

class Words extends WordSubject {
  ringNote = "A ring is a word that is not on the map. It stands by the most similar words that are.";

  static async load(data) {
    const words = new Words(await Vocabulary.load(data));
    const neighbours = await unpackNeighbours(data.neighbours);
    return Object.assign(words, { neighbours, example: data.example, analogy: new Analogy(words, data.analogy) });
  }

  answer(state) {
    if (Analogy.isAsked(state)) return this.analogy.answer(state);
    return state.word ? this.lookUp(state.word, (item) => this.#describe(item)) : this.#welcome();
  }

  #describe(item) {
    const ranking = this.neighbours(item), near = ranking.map(([other]) => other);
    if (!ranking.length) return { body: [notice("It has no neighbours: its vector is zero, or it is the only word.")] };
    const among = this.vocabulary.leftOut ? "this page's" : "all";
    return {
      body: [this.list(ranking), note(`Nearest by cosine, among ${among} ${counted(this.words.length, "word")}.`)],
      marks: { items: [item, ...near], lines: near.map((other) => [item, other]) },
      rows: ranking.map(([other, cosine]) => [this.words[other], cosine]),
    };
  }

  #welcome() {
    const { example } = this.analogy, { a, b, c } = example;
    const analogy = a === undefined ? [] : [", or ", link(example, `${a} is to ${b} as ${c} is to what?`)];
    const word = link({ word: this.example }, this.example);
    return { body: [hint("Click a word, or search for any. Try ", word, ...analogy)] };
  }
}

Explorer.start(Words);
