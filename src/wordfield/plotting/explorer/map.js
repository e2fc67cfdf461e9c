const LABEL_HEIGHT = 16, LONGEST_LABEL = 40, CELL = 4, REACH = 14, MOST_ZOOM = 2000, INK = "#1c2430";

/** The canvas: its camera, and what is drawn on it. Lengths are in CSS pixels, and places run from 0 to 1. */
class MapView {
  constructor(canvas, data) {
    this.canvas = canvas;
    this.context = canvas.getContext("2d", { alpha: false });
    this.words = data.words;
    this.size = data.clusters.count;
    this.pairs = data.pairs;
    this.given = data.given % this.size; // Stressed only where there are other words.
    const clusters = unpack(data.clusters), places = unpack(data.places);
    this.colours = Array.from(clusters, (cluster) => data.colours[cluster]);
    this.inks = Array.from(clusters, (cluster) => data.inks[cluster]);
    this.groups = data.colours.map((colour) => ({ colour, words: [] }));
    clusters.forEach((cluster, word) => this.groups[cluster].words.push(word));
    this.xs = Float64Array.from(clusters, (_, word) => places[2 * word] / 0xffff);
    this.ys = Float64Array.from(clusters, (_, word) => 1 - places[2 * word + 1] / 0xffff);
    this.family = getComputedStyle(canvas).fontFamily;
    this.lengths = new Float32Array(this.size); // Of the labels that have been measured.
    this.labels = []; // Those on the screen.
    this.highlight({});
    this.resize();
    this.showAll();
    new ResizeObserver(() => this.resize()).observe(canvas);
  }

  resize() {
    const wasWhole = this.whole && this.camera.scale === this.whole.scale;
    ({ clientWidth: this.width, clientHeight: this.height } = this.canvas);
    this.canvas.width = Math.round(this.width * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    this.whole = this.framing(Array.from(this.xs.keys()), 60);
    if (wasWhole) this.showAll();
    this.redraw();
  }

  /** Return the camera that shows these words with a margin. */
  framing(words, margin) {
    const [[x, across], [y, down]] = [this.xs, this.ys].map((places) => {
      const low = words.reduce((least, word) => Math.min(least, places[word]), 1);
      const high = words.reduce((most, word) => Math.max(most, places[word]), 0);
      return [(low + high) / 2, Math.max(high - low, 1e-3)];
    });
    const room = (length) => Math.max(length - 2 * margin, length / 2, 1);
    return { x, y, scale: Math.min(room(this.width) / across, room(this.height) / down) };
  }

  showAll() {
    this.look({ ...this.whole });
  }

  /** Frame some words, no closer than is needed to read those around them. */
  show(words) {
    const camera = this.framing(words, 90);
    this.look({ ...camera, scale: Math.min(camera.scale, this.readableScale()) });
  }

  /** Put a word in the middle, close enough to read those around it. */
  goTo(word) {
    this.look({ x: this.xs[word], y: this.ys[word], scale: Math.max(this.camera.scale, this.readableScale()) });
  }

  readableScale() {
    return this.whole.scale * Math.max(Math.sqrt(this.size) / 10, 1);
  }

  pan(dx, dy) {
    const { x, y, scale } = this.camera;
    this.look({ x: x - dx / scale, y: y - dy / scale, scale });
  }

  /** Zoom, keeping one point of the screen still. */
  zoom(factor, left = this.width / 2, top = this.height / 2) {
    const { x, y, scale: old } = this.camera;
    const scale = Math.min(Math.max(old * factor, this.whole.scale / 2), this.whole.scale * MOST_ZOOM);
    const shift = 1 / old - 1 / scale;
    this.look({ x: x + (left - this.width / 2) * shift, y: y + (top - this.height / 2) * shift, scale });
  }

  look({ x, y, scale }) {
    const inside = (place) => Math.min(Math.max(place, 0), 1);
    this.camera = { x: inside(x), y: inside(y), scale };
    this.redraw();
  }

  /** Stress some words, with lines and arrows between pairs of them. */
  highlight({ words = [], lines = [], arrows = [] }) {
    this.marks = { words: [...new Set(words)], lines, arrows };
    this.redraw();
  }

  left(word) {
    return (this.xs[word] - this.camera.x) * this.camera.scale + this.width / 2;
  }

  top(word) {
    return (this.ys[word] - this.camera.y) * this.camera.scale + this.height / 2;
  }

  /** Return the word whose label is at a point, or else the nearest dot within reach, or -1. */
  wordAt(x, y, reach = REACH) {
    const covers = ({ left, top, width }) => x >= left && x <= left + width && y >= top && y <= top + LABEL_HEIGHT;
    const label = this.labels.find(covers);
    return label ? label.word : this.nearestDot(x, y, reach);
  }

  nearestDot(x, y, reach) {
    let nearest = -1, least = reach ** 2;
    for (let word = 0; word < this.size; word++) {
      const square = (this.left(word) - x) ** 2 + (this.top(word) - y) ** 2;
      if (square < least) [nearest, least] = [word, square];
    }
    return nearest;
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => {
      this.frame = null;
      this.draw();
    });
  }

  draw() {
    const { context, marks } = this;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.fillStyle = "white";
    context.fillRect(0, 0, this.width + 1, this.height + 1);
    // The room that each dot has, if they were spread evenly.
    const room = this.camera.scale / Math.sqrt(this.size);
    const radius = Math.min(1 + room / 14, 3.5);
    context.globalAlpha = Math.min(0.35 + room / 150, 0.85) * (marks.words.length ? 0.6 : 1);
    for (const { colour, words } of this.groups) this.drawDots(words, colour, radius);
    context.globalAlpha = 1;
    for (const [from, to] of marks.lines) this.drawLine(from, to, "#1c243055", false);
    for (const [from, to] of this.pairs) this.drawLine(from, to, this.colours[from], true);
    for (const [from, to] of marks.arrows) this.drawLine(from, to, INK, true);
    for (const word of marks.words) this.drawDots([word], this.colours[word], word === marks.words[0] ? 6 : 4);
    this.drawLabels(radius);
  }

  drawDots(words, colour, radius) {
    const { context } = this;
    context.fillStyle = colour;
    for (const word of words) {
      const x = this.left(word), y = this.top(word);
      if (x < -radius || y < -radius || x > this.width + radius || y > this.height + radius) continue;
      if (radius < 2.4) {
        context.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius); // Far quicker, and at this size alike.
      } else {
        context.beginPath();
        context.arc(x, y, radius, 0, 2 * Math.PI);
        context.fill();
      }
    }
  }

  drawLine(from, to, colour, isArrow) {
    const { context } = this;
    const dx = this.left(to) - this.left(from), dy = this.top(to) - this.top(from), end = Math.hypot(dx, dy) - 7;
    if (end <= 0) return;
    context.save();
    context.translate(this.left(from), this.top(from));
    context.rotate(Math.atan2(dy, dx));
    context.strokeStyle = colour;
    context.lineWidth = isArrow ? 1.6 : 1;
    context.stroke(new Path2D(`M0 0H${end}` + (isArrow ? "m-9 -4l9 4l-9 4" : "")));
    context.restore();
  }

  drawLabels(radius) {
    const { context, marks } = this;
    // The choice depends on the zoom and not on the position, so that no label flickers during a pan.
    if (this.layout?.scale !== this.camera.scale || this.layout.marks !== marks) this.layOut(radius);
    context.textBaseline = "middle";
    this.labels = [];
    let font;
    for (const { word, dx, dy, width, isBold } of this.layout.labels) {
      const left = this.left(word) + dx, top = this.top(word) + dy;
      if (left > this.width || top > this.height || left < -width || top < -LABEL_HEIGHT) continue;
      this.labels.push({ word, left, top, width });
      if (font !== this.font(isBold)) context.font = font = this.font(isBold);
      const isMarked = marks.words.includes(word);
      context.globalAlpha = 0.6;
      context.fillStyle = "white"; // Fade the dots behind the label.
      context.fillRect(left, top + 2, width, LABEL_HEIGHT - 4);
      context.globalAlpha = marks.words.length && !isMarked ? 0.7 : 1;
      context.fillStyle = isMarked ? INK : this.inks[word];
      context.fillText(this.text(word), left, top + LABEL_HEIGHT / 2);
    }
    context.globalAlpha = 1;
  }

  /** Give a label to each word that has room for one: the stressed words first, then the commonest. */
  layOut(radius) {
    const { context, marks, camera: { scale } } = this;
    const taken = new Set(), labels = [];
    const stressed = new Set([...marks.words, ...Array(this.given).keys()]);
    const claim = (left, top, width, height) => {
      const cells = [];
      for (let row = Math.floor(top / CELL); row * CELL < top + height; row++) {
        for (let column = Math.floor(left / CELL / 2); column * CELL * 2 < left + width; column++) {
          const cell = (row * 40503 + column) | 0;
          if (taken.has(cell)) return false;
          cells.push(cell);
        }
      }
      for (const cell of cells) taken.add(cell);
      return true;
    };
    const place = (word, width, isBold, gap, air) => {
      const middle = -LABEL_HEIGHT / 2, spots = [[gap, middle]];
      if (!air) spots.push([-gap - width, middle], [-width / 2, -gap - LABEL_HEIGHT], [-width / 2, gap]);
      const x = this.xs[word] * scale - air, y = this.ys[word] * scale - air / 2;
      const spot = spots.find(([dx, dy]) => claim(x + dx - 2, y + dy, width + 4 + 2 * air, LABEL_HEIGHT - 2 + air));
      if (spot) labels.push({ word, dx: spot[0], dy: spot[1], width, isBold });
    };
    context.font = this.font(true);
    for (const word of stressed) place(word, context.measureText(this.text(word)).width, true, 8, 0);
    context.font = this.font(false);
    const air = scale / Math.sqrt(this.size) < 40 ? 8 : 0; // In a crowd, leave the dots to be seen.
    for (let word = 0; word < this.size; word++) {
      if (stressed.has(word)) continue;
      this.lengths[word] ||= context.measureText(this.text(word)).width;
      place(word, this.lengths[word], false, radius + 3, air);
    }
    this.layout = { scale, marks, labels };
  }

  font(isBold) {
    return `${isBold ? "bold 14px" : "13px"} ${this.family}`;
  }

  text(word) {
    const text = this.words[word];
    return text.length > LONGEST_LABEL ? [...text].slice(0, LONGEST_LABEL - 1).join("") + "…" : text;
  }
}
