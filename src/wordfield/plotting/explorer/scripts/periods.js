// The page of several periods. The items are the words, and then the words again in each period.

const PATH_NEIGHBOURS = 3;

class Periods extends WordSubject {
  ringNote = "A ring stands by the words on the map that are most like it.";

  static async load(data) {
    const subject = new Periods(await Vocabulary.load(data));
    const periods = await Promise.all(data.periods.map(async ({ label, neighbours, likeness }, i) => ({
      label,
      first: (i + 1) * subject.words.length,
      neighbours: await unpackNeighbours(neighbours),
      likeness: await unpack(likeness),
    })));
    const { changed: scores, areOrdered } = data; // The changed words come first, each at the place of its score.
    return Object.assign(subject, { periods, scores, areOrdered, example: subject.words[0] });
  }

  label = (item) => {
    const { word, period } = this.stateOf(item);
    return period === undefined ? word : `${word}, ${period}`;
  };

  stateOf(item) {
    const { words } = this, period = this.periods[Math.floor(item / words.length) - 1];
    return { word: words[item % words.length], ...(period && { period: period.label }) };
  }

  answer({ word, period }) {
    return word ? this.lookUp(word, (item) => this.#describe(item, period)) : this.#changed();
  }

  #changed() {
    const ranking = this.scores.map((score, item) => [item, score]);
    if (!ranking.length) return { body: [notice("Nothing changed beyond chance."), hint("Look up any word.")] };
    return {
      heading: `${counted(ranking.length, "word")} changed`,
      body: [
        note("Each changed by more than chance, and its score says how far. Pick one, or search for any word."),
        make("div", { className: "long" }, this.list(ranking, 2)),
      ],
      rows: ranking.map(([item, score]) => [this.words[item], score]),
    };
  }

  #describe(item, chosenLabel) {
    const present = this.periods.filter(({ neighbours }) => neighbours(item).length), score = this.scores[item];
    const chosen = present.find(({ label }) => label === chosenLabel), path = present.map(({ first }) => first + item);
    const lines = (chosen ? [chosen] : present).flatMap(({ first, neighbours }) => {
      return neighbours(item).slice(0, chosen ? undefined : PATH_NEIGHBOURS).map(([other]) => [first + item, other]);
    });
    const verdict = score === undefined
      ? notice("It is not among the words that changed beyond chance, so the differences below may be noise.")
      : note(`It changed beyond chance, with a score of ${score.toFixed(2)}.`);
    return {
      heading: this.label((chosen?.first ?? 0) + item),
      body: [verdict, ...this.periods.map((period) => this.#section(item, period, present[0], period === chosen))],
      marks: {
        items: [...(chosen ? [chosen.first + item] : path), ...lines.map(([, other]) => other)],
        lines,
        arrows: chosen || !this.areOrdered ? [] : path.slice(1).map((to, i) => [path[i], to]),
      },
      rows: present.flatMap(({ label, neighbours }) => {
        return neighbours(item).map(([other, cosine]) => [label, this.words[other], cosine]);
      }),
    };
  }

  /** A period's neighbours in a line, or with their scores if it is the chosen one. */
  #section(item, period, earliest, isChosen) {
    const section = (...parts) => make("div", { className: "period" }, ...parts), ranking = period.neighbours(item);
    if (!ranking.length) return section(make("h3", {}, period.label), note("The word is too rare here."));
    const cosine = (period.likeness[item] / 100).toFixed(2);
    const likeness = period === earliest ? "" : `cosine ${cosine} with ${earliest.label}`;
    const heading = link(this.stateOf(isChosen ? item : period.first + item), period.label);
    const links = ranking.map(([other]) => link(this.stateOf(other), this.words[other]));
    return section(
      make("h3", {}, heading, make("span", { className: "note" }, likeness)),
      isChosen ? this.list(ranking) : make("p", {}, ...joined(links)),
    );
  }
}

Explorer.start(Periods);
