// Choosing the labels that have room, and where each stands. The choice holds through a short pan.

const LINE = 16, CELL = 4, MAX_LABEL = 40, MAX_REGION_ZOOM = 2.5, MIN_REGION_DOTS = 80, FEW_GIVEN = 50;
const ROOMY_SPACING = 45, CROWD_AIR = 9; // Where dots are closer, room is left around labels for them to be seen.
const FONTS = { plain: "13px", bold: "bold 14px", region: "bold 13px" };
const LEADER_GAPS = [8, 20, 34, 50, 70, 95, 125];
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -0.7], [-0.7, 0.7], [0.7, 0.7], [-0.7, -0.7]];

/** Remembers which parts of a screen are taken, and of as much again on each side of it. */
class Occupancy {
  constructor(width, height) {
    Object.assign(this, { width, height, columns: Math.ceil((3 * width) / CELL) + 1 });
    this.taken = new Uint8Array(this.columns * (Math.ceil((3 * height) / CELL) + 1));
  }

  holds(left, top, width, height) {
    const isAcross = left >= -this.width && left + width < 2 * this.width;
    return isAcross && top >= -this.height && top + height < 2 * this.height;
  }

  /** Take a box if it is free, or even if it is not. */
  claim(left, top, width, height, isForced = false) {
    if (!this.holds(left, top, width, height)) return false;
    const { taken, columns } = this, x = (left + this.width) / CELL, y = (top + this.height) / CELL;
    const first = Math.floor(y) * columns + Math.floor(x), end = Math.ceil(y + height / CELL) * columns;
    const across = Math.ceil(x + width / CELL) - Math.floor(x);
    for (let start = first; start < end && !isForced; start += columns) {
      for (let cell = start; cell < start + across; cell++) if (taken[cell]) return false;
    }
    for (let start = first; start < end; start += columns) taken.fill(1, start, start + across);
    return true;
  }
}

/** Labels in and around a view: the marked items, the regions' names, the given words, then the commonest. */
class Labels {
  placed = [];
  #room;

  constructor(map, camera, context, keepClear) {
    const { xs, ys, marks } = map;
    Object.assign(this, { map, camera, context, marks, x: camera.x, y: camera.y, scale: camera.scale });
    this.#room = new Occupancy(camera.width, camera.height);
    if (keepClear) this.#room.claim(...keepClear);
    for (const item of marks.items) this.#room.claim(camera.left(xs[item]) - 3, camera.top(ys[item]) - 3, 6, 6, true);
    for (const item of marks.items) this.#placeMarked(item);
    const needsNames = map.hasLongLabels || map.mapped >= MIN_REGION_DOTS;
    if (needsNames && camera.zoom < MAX_REGION_ZOOM && !marks.items.length) {
      const largestFirst = map.regions.filter(({ place }) => place).sort((p, q) => q.size - p.size);
      for (const region of largestFirst) this.#placeRegion(region);
    }
    const spacing = this.scale / Math.sqrt(map.mapped);
    if (spacing >= ROOMY_SPACING) this.#placeRest(0);
    else if (!map.hasLongLabels) this.#placeRest(CROWD_AIR);
  }

  /** Whether the zoom and the marks are the same, and the view is still well inside the part that has labels. */
  get areCurrent() {
    const { camera, scale } = this, isNear = (shift, length) => Math.abs(shift) * scale < 0.6 * length;
    const isSame = camera.scale === scale && this.map.marks === this.marks;
    return isSame && isNear(camera.x - this.x, camera.width) && isNear(camera.y - this.y, camera.height);
  }

  isInView({ x, y, dx, dy, width }) {
    const { camera } = this, left = camera.left(x) + dx, top = camera.top(y) + dy;
    return left >= 2 && top >= 0 && left + width <= camera.width - 2 && top + LINE <= camera.height;
  }

  /** Try ever farther, with a leader line, and first for a place that is wholly in view. */
  #placeMarked(item) {
    const label = this.#itemLabel(item, "bold"), { width } = label;
    const spots = LEADER_GAPS.flatMap((gap) => SIDES.map(([across, down]) => ({
      dx: across * gap + ((Math.sign(across) - 1) * width) / 2,
      dy: down * gap + ((Math.sign(down) - 1) * LINE) / 2,
      leader: gap > LEADER_GAPS[0] ? [across * gap, down * gap] : null,
    })));
    const inView = spots.filter((spot) => this.isInView({ ...label, ...spot }));
    this.#place({ ...label, isMarked: true }, [...inView, ...spots], 0);
  }

  #placeRegion(region) {
    const { camera } = this, [x, y] = region.place;
    const text = shortened(camera.width < 600 ? region.name.split(", ", 2).join(", ") : region.name, MAX_LABEL);
    const width = this.#measure(text, "region"), left = camera.left(x) - width / 2;
    const inward = clamp(clamp(left, 6, camera.width - width - 6) - left, -width / 2, width / 2);
    const spots = [-0.5, -1.5, 0.5, -2.5, 1.5].map((lines) => ({ dx: inward - width / 2, dy: lines * LINE }));
    this.#place({ region, text, x, y, width, font: "region", ink: region.ink }, spots, 5);
  }

  #placeRest(air) {
    const { map, camera } = this, marked = new Set(map.marks.items), gap = 6;
    for (let item = 0; item < map.mapped; item++) {
      if (!this.#room.holds(camera.left(map.xs[item]), camera.top(map.ys[item]), 0, 0) || marked.has(item)) continue;
      const isGiven = item < map.given, isWanted = isGiven && map.given <= FEW_GIVEN;
      const label = (map.labelCache[item] ??= this.#itemLabel(item, isGiven ? "bold" : "plain")), { width } = label;
      const spots = [{ dx: gap, dy: -LINE / 2 }];
      if (isWanted || !air) {
        spots.push({ dx: -gap - width, dy: -LINE / 2 });
        spots.push({ dx: -width / 2, dy: -gap - LINE }, { dx: -width / 2, dy: gap });
      }
      this.#place(label, spots, isWanted ? 0 : air);
    }
  }

  #itemLabel(item, font) {
    const { map } = this, text = shortened(map.label(item), MAX_LABEL), width = this.#measure(text, font);
    return { item, text, x: map.xs[item], y: map.ys[item], width, font, ink: map.regionOf(item).ink };
  }

  #measure(text, font) {
    if (font !== this.font) this.context.font = this.map.font((this.font = font));
    return this.context.measureText(text).width;
  }

  #place(label, spots, air) {
    const left = this.camera.left(label.x) - air - 1, top = this.camera.top(label.y) - air / 2 + 1;
    const fits = ({ dx, dy }) => this.#room.claim(left + dx, top + dy, label.width + 2 + 2 * air, LINE - 2 + air);
    const spot = spots.find(fits);
    if (spot) this.placed.push({ ...label, ...spot });
  }
}
