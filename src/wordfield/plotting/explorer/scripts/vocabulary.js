// From a word as it was typed to its number. Words run from the commonest to the rarest.

const MAX_COMPLETIONS = 8, MAX_SPELLINGS = 3, MIN_LIKENESS = 0.5;

const fold = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, "_").replaceAll("’", "'");

class Vocabulary {
  #folded;

  static async load({ words, rows, leftOut, takesAnyCase }) {
    return Object.assign(new Vocabulary(), { words, rows: await unpack(rows), leftOut, takesAnyCase });
  }

  get folded() {
    return (this.#folded ??= this.words.map(fold));
  }

  /** Return the number of a word as typed, or else in another case if the model allows that; or -1. */
  find(typed) {
    const exact = [typed, typed.trim(), typed.trim().replace(/\s+/g, "_")].map((text) => this.words.indexOf(text));
    return exact.find((word) => word >= 0) ?? (this.takesAnyCase ? this.folded.indexOf(fold(typed.trim())) : -1);
  }

  /** Say so if the word found is not written as it was typed. */
  notices(typed, word) {
    const found = this.words[word];
    return [typed, typed.trim()].includes(found) ? [] : [notice(`Using “${found}” for “${typed.trim()}”.`)];
  }

  /** Say that a word is missing, and link to close spellings. */
  unknown(typed, stateOf) {
    const links = this.#closeSpellings(typed.trim()).map((word) => link(stateOf(word), word));
    const where = this.leftOut ? `on this page, which leaves out ${counted(this.leftOut, "word")}` : "in the model";
    const question = links.length ? [" Did you mean ", ...joined(links), "?"] : [];
    return notice(`“${shortened(typed, 200)}” is not ${where}.`, ...question);
  }

  /** List the word itself, then words that start with the text, then words that hold it. */
  complete(typed) {
    const text = fold(typed.trim()), same = [], starts = [], holds = [];
    if (!text) return [];
    this.folded.forEach((word, i) => {
      const at = word.indexOf(text);
      if (at >= 0) (word === text ? same : at ? holds : starts).push(this.words[i]);
    });
    same.sort((p, q) => (q === typed.trim()) - (p === typed.trim()));
    return same.concat(starts, holds).slice(0, MAX_COMPLETIONS);
  }

  /** Rank as the commands do: by the share of letters that need no edit, then in the model's order. */
  #closeSpellings(typed) {
    const letters = lettersOf(typed), close = [];
    this.words.forEach((word, i) => {
      const other = lettersOf(word), longer = Math.max(letters.length, other.length);
      if (Math.abs(letters.length - other.length) > longer * (1 - MIN_LIKENESS)) return;
      const likeness = 1 - editDistance(letters, other) / longer;
      if (likeness >= MIN_LIKENESS) close.push([word, likeness, this.rows[i]]);
    });
    return close.sort((p, q) => q[1] - p[1] || p[2] - q[2]).slice(0, MAX_SPELLINGS).map(([word]) => word);
  }
}

/** A string serves as its own list of letters, unless some take two units, as emoji do. */
function lettersOf(word) {
  const lower = word.toLowerCase();
  return /[\ud800-\udfff]/.test(lower) ? [...lower] : lower;
}

/** Count insertions, deletions, changes and swaps of two adjacent letters (optimal string alignment). */
function editDistance(a, b) {
  let older = [], old = [], now = [];
  for (let j = 0; j <= b.length; j++) now[j] = j;
  for (let i = 1; i <= a.length; i++) {
    [older, old, now] = [old, now, older];
    now[0] = i;
    for (let j = 1; j <= b.length; j++) {
      now[j] = Math.min(old[j] + 1, now[j - 1] + 1, old[j - 1] + (a[i - 1] === b[j - 1] ? 0 : 1));
      const isSwap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1];
      if (isSwap) now[j] = Math.min(now[j], older[j - 2] + 1);
    }
  }
  return now[b.length];
}
