// Painting one view of the map, on the screen or in a picture.

const INK = "#1c2430", FAINT_INK = "#1c243055";

class Painter {
  constructor(map, camera, context) {
    Object.assign(this, { map, camera, context });
  }

  /** Paint everything, and return the labels that are in view, with their places. */
  paint(labels) {
    const { map, map: { marks }, camera, context } = this;
    context.fillStyle = "white";
    context.fillRect(0, 0, camera.width + 1, camera.height + 1);
    const spacing = camera.scale / Math.sqrt(map.mapped), radius = Math.min(1 + spacing / 14, 3.5);
    context.globalAlpha = Math.min(0.45 + spacing / 150, 0.85) * (marks.items.length || marks.found.length ? 0.45 : 1);
    for (const { colour, dots } of map.regions) {
      context.fillStyle = colour;
      for (const item of dots) this.#dot(item, radius);
    }
    context.globalAlpha = 1;
    for (const item of marks.found) {
      context.fillStyle = map.regionOf(item).colour;
      this.#dot(item, marks.found.length > 1000 ? radius : radius + 0.8);
    }
    const shown = this.#inView(labels);
    this.#labels(shown.filter(({ isMarked }) => !isMarked));
    for (const [from, to] of marks.lines) this.#line(from, to, FAINT_INK, false);
    for (const [from, to] of map.pairs) this.#line(from, to, map.regionOf(from).colour, true);
    for (const [from, to] of marks.arrows) this.#line(from, to, INK, true);
    for (const item of marks.items.toReversed()) this.#markedDot(item, item === marks.items[0] ? 6 : 4);
    this.#labels(shown.filter(({ isMarked }) => isMarked));
    return shown;
  }

  #point(item) {
    return [this.camera.left(this.map.xs[item]), this.camera.top(this.map.ys[item])];
  }

  #dot(item, radius) {
    const { camera, context } = this, x = camera.left(this.map.xs[item]), y = camera.top(this.map.ys[item]);
    if (x < -radius || y < -radius || x > camera.width + radius || y > camera.height + radius) return;
    if (radius < 2.4) {
      context.fillRect(x - radius, y - radius, 1.8 * radius, 1.8 * radius); // Far quicker, and at this size alike.
    } else {
      context.beginPath();
      context.arc(x, y, radius, 0, 2 * Math.PI);
      context.fill();
    }
  }

  /** An item that is not on the map is a ring. */
  #markedDot(item, radius) {
    const { context } = this, { colour } = this.map.regionOf(item);
    Object.assign(context, { fillStyle: item < this.map.mapped ? colour : "white", strokeStyle: colour, lineWidth: 2 });
    context.beginPath();
    context.arc(...this.#point(item), radius - 1, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  #line(from, to, colour, isArrow) {
    const { context } = this, [x, y] = this.#point(from), [toX, toY] = this.#point(to);
    const end = Math.hypot(toX - x, toY - y) - 7;
    if (end <= 0) return;
    context.save();
    context.translate(x, y);
    context.rotate(Math.atan2(toY - y, toX - x));
    Object.assign(context, { strokeStyle: colour, lineWidth: isArrow ? 1.6 : 1 });
    context.stroke(new Path2D(`M0 0H${end}` + (isArrow ? "m-9 -4l9 4l-9 4" : "")));
    context.restore();
  }

  #inView(labels) {
    const { camera } = this, shown = [];
    for (const label of labels) {
      const left = camera.left(label.x) + label.dx, top = camera.top(label.y) + label.dy;
      if (left > camera.width || top > camera.height || left < -label.width || top < -LINE) continue;
      shown.push({ ...label, left, top });
    }
    return shown;
  }

  #labels(labels) {
    const { context } = this;
    let lastFont;
    Object.assign(context, { textBaseline: "middle", lineWidth: 1 });
    for (const { text, left, top, width, dx, dy, font, ink, leader, region, isMarked } of labels) {
      if (font !== lastFont) context.font = this.map.font((lastFont = font));
      if (leader) this.#leader(left - dx, top - dy, ...leader);
      context.globalAlpha = region || isMarked ? 0.88 : 0.6;
      context.fillStyle = "white"; // Fade the dots behind the label.
      if (region) this.#box(left - 4, top - 1, width + 8, LINE + 2, ink);
      else context.fillRect(left, top + 2, width, LINE - 4);
      context.globalAlpha = this.map.marks.items.length && !isMarked ? 0.55 : 1;
      context.fillStyle = isMarked ? INK : ink;
      context.fillText(text, left, top + LINE / 2);
    }
    context.globalAlpha = 1;
  }

  #leader(x, y, dx, dy) {
    const { context } = this;
    context.save();
    Object.assign(context, { strokeStyle: INK, globalAlpha: 0.7 });
    context.setLineDash([1.5, 2]);
    context.stroke(new Path2D(`M${x} ${y}l${dx} ${dy}`));
    context.restore();
  }

  #box(left, top, width, height, colour) {
    const { context } = this;
    context.strokeStyle = colour;
    context.beginPath();
    context.roundRect(left, top, width, height, 5);
    context.fill();
    context.stroke();
  }
}
