// Where each point falls on the screen: an isometry of the disk, then a projection, then zoom.

import { ORIGIN, add, expmap, expmap0, logmap, logmap0, negative, norm, polar, subtract, times, within } from "./geometry.js";
import { STILL, compose, inverse, move, translation } from "./motion.js";
import { POINCARE } from "./projections.js";

const MARGIN = 14;
const ZOOM = [1, 24];
const FARTHEST = 1e5; // About 24 units from the start. Beyond it rounding would begin to show.

export class Camera {
  projection = POINCARE;
  flat = false; // A picture of the plane slides, and has no Möbius translation.
  width = 0;
  height = 0;

  constructor() {
    this.reset();
  }

  reset() {
    Object.assign(this, { motion: STILL, zoom: 1, shift: ORIGIN });
  }

  // Where it stands, whatever the size of the stage.
  get place() {
    return { motion: this.motion, zoom: this.zoom, shift: this.shift };
  }

  get radius() {
    return this.zoom * Math.max(Math.min(this.width, this.height) / 2 - MARGIN, 1);
  }

  get centre() {
    return add([this.width / 2, this.height / 2], this.shift);
  }

  // A point that has been moved already -> pixels.
  pixels(z) {
    const { radius, centre } = this;
    const w = this.projection.to(z);
    return [centre[0] + radius * w[0], centre[1] - radius * w[1]];
  }

  at(point) {
    return this.pixels(move(this.motion, point));
  }

  // Pixels -> the moved point under them.
  under(pixels) {
    const [x, y] = times(1 / this.radius, subtract(pixels, this.centre));
    return this.projection.from([x, -y]);
  }

  moveTo(motion) {
    if (!this.flat && norm(motion.b) < FARTHEST) this.motion = motion;
  }

  // A function that takes the view a share of the way to having `point` in the middle.
  approach(point) {
    const { motion, shift } = this;
    if (this.flat) {
      const there = subtract(this.centre, this.at(point));
      return (share) => (this.shift = add(times(1 - share, shift), times(share, there)));
    }
    const way = logmap0(negative(move(motion, point)));
    return (share) => {
      this.moveTo(compose(translation(expmap0(times(share, way))), motion));
      this.shift = times(1 - share, shift);
    };
  }

  // The same, but it also undoes the turn that a round of drags leaves, so that a branch always points the same way.
  approachUpright(point) {
    const { motion, shift, zoom } = this;
    const from = move(inverse(motion), ORIGIN);
    const [way, turn] = [logmap(from, point), Math.atan(motion.a[1] / motion.a[0])];
    return (share) => {
      const there = translation(negative(share < 1 ? expmap(from, times(share, way)) : point));
      this.moveTo(compose({ a: polar(1, (1 - share) * turn), b: ORIGIN }, there));
      Object.assign(this, { shift: times(1 - share, shift), zoom: zoom + share * (1 - zoom) });
    };
  }

  // Slides a zoomed picture, no farther than to its rim.
  slide(pixels) {
    this.shift = within(this.radius * (1 - 1 / this.zoom), add(this.shift, pixels));
  }

  // Keeps the point under `pixels` in place on the way in, and the whole disk in view at the end of the way out.
  zoomBy(factor, pixels = this.centre) {
    const zoom = Math.min(Math.max(this.zoom * factor, ZOOM[0]), ZOOM[1]);
    if (zoom > this.zoom) this.shift = add(this.shift, times(1 - zoom / this.zoom, subtract(pixels, this.centre)));
    else if (zoom < this.zoom) this.shift = times((zoom - 1) / (this.zoom - 1), this.shift);
    this.zoom = zoom;
  }
}
