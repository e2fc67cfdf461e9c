// The three boxes of "a is to b as c is to what?".

const MAX_ANSWERS = 6, BOXES = ["a", "b", "c"];

class Analogy {
  constructor(subject, example) {
    Object.assign(this, { subject, vocabulary: subject.vocabulary, space: Space.load() });
    this.example = Object.fromEntries(example.map((word, i) => [BOXES[i], word]));
    element("analogy").hidden = !example.length;
    element("solve").onclick = () => this.#submit();
    for (const box of BOXES.map(element)) {
      box.placeholder = this.example[box.id] ?? "";
      box.onkeydown = (event) => event.key === "Enter" && !event.isComposing && this.#submit();
      box.onchange = () => this.#check(box);
      box.oninput = () => {
        // An answer must not outlast its question.
        if (Analogy.isAsked(address.state)) address.go({ at: `${subject.map.camera}` }, true);
        box.ariaInvalid = box.value.trim() !== "" && !this.vocabulary.complete(box.value).length;
      };
    }
  }

  static isAsked(state) {
    return BOXES.some((id) => id in state);
  }

  async answer(state) {
    const { vocabulary, subject } = this, typed = BOXES.map((id) => state[id] ?? "");
    const asked = typed.map((text) => vocabulary.find(text)), [a, b, c] = asked;
    BOXES.forEach((id, i) => Object.assign(element(id), { value: typed[i], ariaInvalid: asked[i] < 0 }));
    if (asked.includes(-1)) return { heading: "No answer", body: this.#problems(typed, asked) };

    const isInModel = (item) => vocabulary.rows[item] >= 0;
    const ranking = (await this.space).nearest([[b, 1], [a, -1], [c, 1]], MAX_ANSWERS, isInModel);
    if (!ranking.length) return { heading: "No answer", body: [notice("The model has no other word.")] };
    const [[answer]] = ranking, [A, B, C, D] = [...asked, answer].map(subject.label);
    return {
      heading: `${A} : ${B} :: ${C} : ${D}`,
      body: [
        ...asked.flatMap((item, i) => vocabulary.notices(typed[i], item)),
        subject.list(ranking, 2),
        note(`Nearest to ${B} − ${A} + ${C}. The vectors are rounded, so close scores may change places.`),
      ],
      marks: { items: [answer, a, b, c], arrows: [[a, b], [c, answer]] },
      rows: ranking.map(([item, cosine]) => [subject.label(item), +cosine.toFixed(2)]),
    };
  }

  #problems(typed, asked) {
    const state = Object.fromEntries(BOXES.map((id, i) => [id, typed[i]]));
    const unknown = BOXES.filter((id, i) => asked[i] < 0 && typed[i].trim());
    const notices = unknown.map((id) => this.vocabulary.unknown(state[id], (word) => ({ ...state, [id]: word })));
    return typed.every((text) => text.trim()) ? notices : [...notices, notice("Fill in all three words.")];
  }

  #check(box) {
    box.ariaInvalid = box.value.trim() !== "" && this.vocabulary.find(box.value) < 0;
  }

  #submit() {
    const typed = BOXES.map((id) => [id, element(id).value.trim()]);
    ask(typed.some(([, text]) => text) ? Object.fromEntries(typed) : this.example);
  }
}
