// What the pages of words and of periods share.

class WordSubject {
  noun = "word";
  regionNoun = "Region";
  searchKey = "word";

  constructor(vocabulary) {
    this.vocabulary = vocabulary;
    this.words = vocabulary.words;
  }

  label = (item) => this.words[item];
  complete = (typed) => this.vocabulary.complete(typed);

  stateOf(item) {
    return { word: this.words[item] };
  }

  cells(item) {
    return [this.words[item]];
  }

  list(ranking, digits = 3) {
    const rows = ranking.map(([item, score]) => row(this.stateOf(item), [this.words[item]], score?.toFixed(digits)));
    return list("words", rows);
  }

  /** Answer for a typed word with `describe`, which takes its number; or say that it is unknown. */
  lookUp(typed, describe) {
    const { vocabulary } = this, item = vocabulary.find(typed);
    if (item < 0) return { heading: "No such word", body: [vocabulary.unknown(typed, (word) => ({ word }))] };
    const answer = describe(item);
    return { heading: this.words[item], ...answer, body: [...vocabulary.notices(typed, item), ...answer.body] };
  }
}
