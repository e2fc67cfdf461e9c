"use strict";

/** Read whole numbers that were packed into a few bits each. */
function unpack({ count, low, width, bits }, Kind = Int32Array) {
  const bytes = atob(bits);
  const numbers = new Kind(count);
  let held = 0, have = 0, next = 0;
  for (let i = 0; i < count; i++) {
    for (; have < width; have += 8) held = (held << 8) | bytes.charCodeAt(next++);
    have -= width;
    numbers[i] = (held >>> have) + low;
    held &= (1 << have) - 1;
  }
  return numbers;
}

const fold = (text) => text.normalize("NFKC").toLowerCase().replaceAll(" ", "_").replaceAll("’", "'");

/** The words and their vectors. Words are known by number, and the first `size` are on the map. */
class Space {
  #data;
  #units;

  constructor(data) {
    this.#data = data;
    this.words = data.words;
    this.size = data.clusters.count;
    this.folded = this.words.slice(0, this.size).map(fold);
    this.near = unpack(data.neighbours);
    this.thousandths = unpack(data.thousandths);
  }

  /** Return the number of a word on the map, as typed or else in another case; or -1. */
  find(typed) {
    const exact = this.words.indexOf(typed);
    return exact >= 0 && exact < this.size ? exact : this.folded.indexOf(fold(typed.trim()));
  }

  /** List the word itself, then words that start with the text, then words that hold it. */
  search(typed, most) {
    const text = fold(typed.trim()), exact = this.find(typed), starts = [], holds = [];
    this.folded.forEach((word, i) => {
      const at = text && i !== exact ? word.indexOf(text) : -1;
      if (at >= 0) (at ? holds : starts).push(i);
    });
    return (exact < 0 ? [] : [exact]).concat(starts, holds).slice(0, most);
  }

  /** Return [word, cosine] pairs, found in the whole vocabulary when the page was made. */
  neighbours(word) {
    const each = this.near.length / this.size, first = word * each;
    return Array.from({ length: each }, (_, k) => [this.near[first + k], this.thousandths[first + k] / 1000]);
  }

  /** Rank the other words on the map by their cosine with b - a + c. */
  analogy(a, b, c, most) {
    const units = (this.#units ??= this.#readUnits());
    const target = normalise(units[c].map((value, k) => value + units[b][k] - units[a][k]));
    const ranking = units.map((row, word) => [word, dot(row, target)]);
    return ranking.filter(([word]) => ![a, b, c].includes(word)).sort((p, q) => q[1] - p[1]).slice(0, most);
  }

  #readUnits() {
    const values = unpack(this.#data.vectors, Float32Array), dim = values.length / this.size;
    return Array.from({ length: this.size }, (_, word) => normalise(values.subarray(word * dim, (word + 1) * dim)));
  }
}

function dot(p, q) {
  let total = 0;
  for (let k = 0; k < p.length; k++) total += p[k] * q[k];
  return total;
}

function normalise(vector) {
  const length = Math.sqrt(dot(vector, vector)) || 1;
  for (let k = 0; k < vector.length; k++) vector[k] /= length;
  return vector;
}
