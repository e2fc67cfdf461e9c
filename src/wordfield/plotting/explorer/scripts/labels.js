// Choosing the labels that have room, and where each stands. The choice holds through a pan, so that none flickers.

const LINE = 16, CELL = 4, MAX_LABEL = 40, MAX_REGION_ZOOM = 2.5, MIN_REGION_DOTS = 80;
const ROOMY_SPACING = 45, CROWD_AIR = 9; // Where dots are closer, room is left around labels for them to be seen.
const FONTS = { plain: "13px", bold: "bold 14px", region: "bold 13px" };
const LEADER_GAPS = [8, 20, 34, 50, 70, 95, 125];
const SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -0.7], [-0.7, 0.7], [0.7, 0.7], [-0.7, -0.7]];

/** Remembers which parts of the plane are taken. */
class Occupancy {
  #taken = new Set();

  /** Take a box if it is free, or even if it is not. */
  claim(left, top, width, height, isForced = false) {
    const cells = [];
    for (let line = Math.floor(top / CELL); line * CELL < top + height; line++) {
      for (let column = Math.floor(left / CELL / 2); column * CELL * 2 < left + width; column++) {
        const cell = (line * 40503 + column) | 0;
        if (!isForced && this.#taken.has(cell)) return false;
        cells.push(cell);
      }
    }
    for (const cell of cells) this.#taken.add(cell);
    return true;
  }
}

/** Labels for one zoom: the marked items, the regions' names, the given words, then the commonest. */
class Labels {
  placed = [];
  #room = new Occupancy();

  constructor(map, camera, context, keepClear) {
    Object.assign(this, { map, camera, context, scale: camera.scale, marks: map.marks });
    const { xs, ys, marks } = map;
    if (keepClear) {
      const { left, top, width, height } = keepClear;
      this.#room.claim(left - camera.left(0), top - camera.top(0), width, height);
    }
    for (const item of marks.items) this.#room.claim(xs[item] * this.scale - 3, ys[item] * this.scale - 3, 6, 6, true);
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

  /** Try ever farther, with a leader line, and first for a place that is wholly in view. */
  #placeMarked(item) {
    const { camera } = this, label = this.#itemLabel(item, "bold"), { x, y, width } = label;
    const spots = LEADER_GAPS.flatMap((gap) => SIDES.map(([across, down]) => ({
      dx: across * gap + ((Math.sign(across) - 1) * width) / 2,
      dy: down * gap + ((Math.sign(down) - 1) * LINE) / 2,
      leader: gap > LEADER_GAPS[0] ? [across * gap, down * gap] : null,
    })));
    const isInView = ({ dx, dy }) => {
      const left = camera.left(x) + dx, top = camera.top(y) + dy;
      return left >= 2 && top >= 0 && left + width <= camera.width - 2 && top + LINE <= camera.height;
    };
    this.#place({ ...label, isMarked: true }, [...spots.filter(isInView), ...spots], 0);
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
    const { map } = this, marked = new Set(map.marks.items), gap = 6;
    for (let item = 0; item < map.mapped; item++) {
      if (marked.has(item)) continue;
      const isGiven = item < map.given;
      const label = (map.labelCache[item] ??= this.#itemLabel(item, isGiven ? "bold" : "plain")), { width } = label;
      const spots = [{ dx: gap, dy: -LINE / 2 }];
      if (isGiven || !air) {
        spots.push({ dx: -gap - width, dy: -LINE / 2 });
        spots.push({ dx: -width / 2, dy: -gap - LINE }, { dx: -width / 2, dy: gap });
      }
      this.#place(label, spots, isGiven ? 0 : air);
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
    const left = label.x * this.scale - air - 1, top = label.y * this.scale - air / 2 + 1;
    const fits = ({ dx, dy }) => this.#room.claim(left + dx, top + dy, label.width + 2 + 2 * air, LINE - 2 + air);
    const spot = spots.find(fits);
    if (spot) this.placed.push({ ...label, ...spot });
  }
}
