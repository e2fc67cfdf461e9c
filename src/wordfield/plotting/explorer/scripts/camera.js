// Which part of the map a canvas shows. Places run from 0 to 1, and lengths are in CSS pixels.

const MIN_ZOOM = 0.5, MAX_ZOOM = 2000, MIN_SPAN = 1e-3;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Return the middle and the spans of the box around some items. */
function bounds({ xs, ys }, items) {
  const [[x, across], [y, down]] = [xs, ys].map((places) => {
    const low = items.reduce((least, item) => Math.min(least, places[item]), 1);
    const high = items.reduce((most, item) => Math.max(most, places[item]), 0);
    return [(low + high) / 2, Math.max(high - low, MIN_SPAN)];
  });
  return { x, y, across, down };
}

/** At a zoom of 1 the whole map fits, so a view looks alike on any screen. */
class Camera {
  constructor(whole) {
    this.whole = whole;
    this.resize(1, 1);
    this.showAll();
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    this.wholeScale = this.#scaleFor(this.whole, 24);
    if (this.framed) this.frame(...this.framed);
    else this.scale = this.zoom * this.wholeScale;
    return this;
  }

  /** Return a camera with the same view, for a canvas of another size. */
  sized(width, height) {
    return Object.assign(new Camera(this.whole), this).resize(width, height);
  }

  look(x, y, zoom) {
    Object.assign(this, { x: clamp(x, 0, 1), y: clamp(y, 0, 1), zoom: clamp(zoom, MIN_ZOOM, MAX_ZOOM), framed: null });
    this.scale = this.zoom * this.wholeScale;
  }

  showAll() {
    this.look(this.whole.x, this.whole.y, 1);
  }

  /** Fit a box, with room for labels, and keep it so through any resize. */
  frame(box, maxZoom) {
    this.look(box.x, box.y, Math.min(this.#scaleFor(box, 100) / this.wholeScale, maxZoom));
    this.framed = [box, maxZoom];
  }

  pan(dx, dy) {
    this.look(this.x - dx / this.scale, this.y - dy / this.scale, this.zoom);
  }

  /** Zoom, keeping one point of the screen still. */
  zoomBy(factor, left = this.width / 2, top = this.height / 2) {
    const zoom = clamp(this.zoom * factor, MIN_ZOOM, MAX_ZOOM), shift = 1 / this.scale - 1 / (zoom * this.wholeScale);
    this.look(this.x + (left - this.width / 2) * shift, this.y + (top - this.height / 2) * shift, zoom);
  }

  left(x) {
    return (x - this.x) * this.scale + this.width / 2;
  }

  top(y) {
    return (y - this.y) * this.scale + this.height / 2;
  }

  toString() {
    return [this.x, this.y, this.zoom].map((value) => +value.toFixed(6)).join();
  }

  /** Take the view that `toString` gave, and say whether the text was one. */
  restore(text = "") {
    const numbers = text.split(",").map(parseFloat), isView = numbers.length === 3 && numbers.every(Number.isFinite);
    if (isView) this.look(...numbers);
    return isView;
  }

  #scaleFor({ across, down }, margin) {
    const room = (length) => Math.max(length - 2 * margin, 0.62 * length, 1);
    return Math.min(room(this.width) / across, room(this.height) / down);
  }
}
