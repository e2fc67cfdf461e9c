// Finding documents by their words, ranked by BM25.

const K1 = 1.2, B = 0.75, PASSAGE = 170, PASSAGE_LEAD = 50;
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}";
const SPACED_LETTER = new RegExp(`^(?![${UNSPACED}])[\\p{L}\\p{N}]`, "u");

/** Lower the case, and drop accents from Latin letters. */
function plain(text) {
  const lower = text.toLowerCase();
  if (/^[\0-\x7f]*$/.test(lower)) return lower;
  return lower.normalize("NFKD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "").normalize("NFC").replaceAll("’", "'");
}

class TextSearch {
  #plainTexts;
  #families;

  constructor(texts, families, functionWords) {
    Object.assign(this, { texts, families, functionWords: new Set(functionWords) });
  }

  /** Do now what the first search would have to. */
  prepare() {
    if (this.#plainTexts) return;
    this.#plainTexts = this.texts.map(plain);
    const families = this.families.map((forms) => forms.map(plain));
    this.#families = new Map(families.flatMap((forms) => forms.map((form) => [form, forms])));
  }

  /** Return a term for each word of a query: a pattern for all its forms. */
  terms(query) {
    this.prepare();
    const segments = [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(plain(query))];
    const words = [...new Set(segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment))];
    const telling = words.filter((word) => !this.functionWords.has(word));
    return (telling.length ? telling : words.length ? words : [plain(query).trim()]).filter(Boolean).map((word) => {
      const forms = (this.#families.get(word) ?? [word]).toSorted((p, q) => q.length - p.length);
      return new RegExp(forms.map((form) => form.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|"), "g");
    });
  }

  /** Score every document. One that holds no term scores 0. */
  scores(terms) {
    const texts = this.#plainTexts, scores = new Float32Array(texts.length);
    const meanLength = texts.reduce((sum, text) => sum + text.length, 0) / texts.length;
    for (const term of terms) {
      const counts = texts.map((text) => occurrences(text, term).length);
      const idf = Math.log((texts.length + 1) / (counts.filter(Boolean).length + 0.5));
      counts.forEach((count, item) => {
        scores[item] += (idf * count) / (count + K1 * (1 - B + (B * texts[item].length) / meanLength));
      });
    }
    return scores;
  }
}

/** Return the [start, end] of each whole word that matches. Where words have no spaces, any match counts. */
function occurrences(text, term) {
  const spans = [], isInside = (at) => SPACED_LETTER.test(text.charAt(at - 1)) && SPACED_LETTER.test(text.charAt(at));
  for (let match; (match = term.exec(text)); ) {
    if (!isInside(match.index) && !isInside(term.lastIndex)) spans.push([match.index, term.lastIndex]);
  }
  return spans;
}

function spansOf(text, terms) {
  const inPlace = (part) => (plain(part).length === part.length ? plain(part) : part);
  const aligned = text.replace(/[^\0-\x7f]|[A-Z]+/gu, inPlace);
  return terms.flatMap((term) => occurrences(aligned, term)).sort((p, q) => p[0] - q[0]);
}

/** Return a text in parts, with the terms marked. */
function highlighted(text, terms) {
  const parts = [];
  let done = 0;
  for (const [start, end] of spansOf(text, terms).slice(0, 1000)) {
    if (start < done) continue;
    parts.push(text.slice(done, start), make("mark", {}, text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

/** Return the start of a text, or the part where a term first stands. */
function passage(text, terms) {
  const [first = 0] = (terms.length && spansOf(text, terms)[0]) || [];
  if (first < PASSAGE - PASSAGE_LEAD) return shortened(text, PASSAGE);
  return `…${shortened(text.slice(first - PASSAGE_LEAD).replace(/^\S{0,20}\s|^[\udc00-\udfff]/, ""), PASSAGE)}`;
}
