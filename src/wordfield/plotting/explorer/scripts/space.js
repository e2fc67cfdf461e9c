// The items' rounded unit vectors, held axis by axis.

class Space {
  /** The vectors come last in the file, and are read once the map is up. */
  static async load() {
    if (document.readyState === "loading") await new Promise((done) => addEventListener("DOMContentLoaded", done));
    await new Promise((done) => setTimeout(done, 50));
    const { step, axes } = JSON.parse(element("vectors").textContent), columns = [];
    for (const axis of axes) columns.push(await unpack(axis, Int16Array));
    return Object.assign(new Space(), { step, columns });
  }

  /** Return the [item, cosine] pairs nearest to a sum of [item, weight] pairs, among the other items that may answer. */
  nearest(terms, most, mayAnswer = () => true) {
    const target = this.columns.map((column) => terms.reduce((sum, [item, weight]) => sum + weight * column[item], 0));
    const scale = this.step / (Math.hypot(...target) || 1), scores = new Float32Array(this.columns[0].length);
    this.columns.forEach((column, axis) => addScaled(scores, column, target[axis] * scale));
    const asked = terms.map(([item]) => item);
    const ranking = best(scores, most, (item) => !asked.includes(item) && mayAnswer(item));
    return ranking.map(([item, cosine]) => [item, clamp(cosine, -1, 1)]);
  }
}

function addScaled(totals, column, weight) {
  for (let i = 0; i < totals.length; i++) totals[i] += weight * column[i];
}

/** Return the [item, score] pairs with the highest scores, without sorting them all. */
function best(scores, most, isAllowed) {
  const ranking = [];
  scores.forEach((score, item) => {
    if ((ranking.length === most && score <= ranking.at(-1)[1]) || !isAllowed(item)) return;
    ranking.splice(ranking.findLastIndex(([, other]) => other >= score) + 1, 0, [item, score]);
    ranking.length = Math.min(ranking.length, most);
  });
  return ranking;
}
