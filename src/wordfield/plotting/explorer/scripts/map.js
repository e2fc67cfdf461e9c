// The map on the screen. Items are known by number, and the first `mapped` have a dot at all times.

class MapView {
  labelCache = [];
  shown = []; // The labels on the screen.

  /** `label` gives an item's text. Long ones show only from close by. */
  static async load(canvas, data, { label, hasLongLabels = false }) {
    const { mapped, regions } = data.map;
    const [x, y, clusters] = await Promise.all([data.map.x, data.map.y, data.map.clusters].map((one) => unpack(one)));
    const xs = Float64Array.from(x, (value) => value / 0xffff);
    const ys = Float64Array.from(y, (value) => 1 - value / 0xffff);
    for (const region of regions) {
      region.place &&= [region.place[0], 1 - region.place[1]];
      region.dots = [];
    }
    for (let item = 0; item < mapped; item++) regions[clusters[item]].dots.push(item);
    const given = (data.given ?? 0) % mapped; // They are bold only where there are other words.
    const pairs = data.pairs ?? [];
    return new MapView(canvas, { xs, ys, clusters, mapped, regions, given, pairs, label, hasLongLabels });
  }

  constructor(canvas, fields) {
    Object.assign(this, fields, { canvas, family: getComputedStyle(canvas).fontFamily });
    this.camera = new Camera(bounds(this, [...Array(this.mapped).keys()]));
    this.mark({});
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
  }

  regionOf(item) {
    return this.regions[this.clusters[item]];
  }

  font(name) {
    return `${FONTS[name]} ${this.family}`;
  }

  /** Label some `items`, join pairs of them by `lines` and `arrows`, and stress the dots that were `found`. */
  mark({ items = [], lines = [], arrows = [], found = [] }) {
    this.marks = { items: [...new Set(items)], lines, arrows, found };
    this.redraw();
  }

  /** Show all that is marked, or else the whole map. */
  frameMarks() {
    const items = [...this.marks.items, ...this.marks.found];
    if (items.length) this.camera.frame(bounds(this, items), Math.max(Math.sqrt(this.mapped) / 4, 1));
    else this.camera.showAll();
    this.redraw();
  }

  /** Return the label at a point, or else the nearest dot within reach, as an object with an `item` or a `region`. */
  at(x, y, reach) {
    const covers = ({ left, top, width }) => x >= left && x <= left + width && y >= top && y <= top + LINE;
    return this.shown.find(covers) ?? this.nearestDot(x, y, reach);
  }

  nearestDot(x, y, reach) {
    let nearest = null, least = reach ** 2;
    const consider = (item) => {
      const square = (this.camera.left(this.xs[item]) - x) ** 2 + (this.camera.top(this.ys[item]) - y) ** 2;
      if (square < least) [nearest, least] = [{ item }, square];
    };
    for (const items of [this.marks.items, this.marks.found, ...this.regions.map(({ dots }) => dots)]) {
      items.forEach(consider);
    }
    return nearest;
  }

  redraw() {
    this.request ??= requestAnimationFrame(() => {
      const { camera, canvas } = this, context = canvas.getContext("2d", { alpha: false });
      this.request = null;
      if (!this.labels?.areCurrent) {
        const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = element("tools");
        this.labels = new Labels(this, camera, context, [offsetLeft, offsetTop, offsetWidth, offsetHeight]);
      }
      context.setTransform(canvas.width / camera.width, 0, 0, canvas.height / camera.height, 0, 0);
      this.shown = new Painter(this, camera, context).paint(this.labels.placed);
    });
  }

  #resize() {
    const { canvas, canvas: { clientWidth: width, clientHeight: height } } = this;
    if (!width || !height) return; // It is hidden, as in print.
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    this.camera.resize(width, height);
    this.labels = null;
    this.redraw();
  }
}
