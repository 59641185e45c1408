// Draws things of the disk, given in its own coordinates, through a camera onto a painter.

import { ORIGIN, add, dot, geodesic, norm, polar, subtract, times } from "./geometry.js";
import { move } from "./motion.js";
import { tilingEdges } from "./tiling.js";

const ARC_STEPS = 40;
const RING_STEPS = 180;

export class Pen {
  constructor(painter, camera, theme) {
    Object.assign(this, { painter, camera, theme });
    // Type and dots grow with the stage, so that a projector's back row can read them.
    this.unit = Math.min(Math.max(Math.min(camera.width, camera.height) / 560, 0.88), 1.5);
  }

  // The disk and its rim, which is `size` times the picture's radius.
  disk({ size = 1, rim = this.camera.projection.rim } = {}) {
    const circle = [...this.camera.centre, size * this.camera.radius];
    this.painter.shadedCircle(circle, this.theme.inner, this.theme.outer);
    this.painter.circles([circle], { stroke: this.theme.rim, width: rim ? 1.6 : 1, dash: rim ? undefined : [3, 5] });
  }

  // The flat plane: a square grid with lines `spacing` apart, at most a few dozen of them.
  plane(spacing) {
    const { width, height, centre } = this.camera;
    let step = this.camera.pixels([spacing, 0])[0] - centre[0];
    while (step < 12) step *= 2;
    const lines = [];
    for (let x = centre[0] % step; x < width; x += step) lines.push([[x, 0], [x, height]]);
    for (let y = centre[1] % step; y < height; y += step) lines.push([[0, y], [width, y]]);
    this.painter.paths(lines, { stroke: this.theme.grid, alpha: 0.3 });
  }

  // Heptagons that all have one size and shape.
  tiling(alpha = 0.35) {
    const edges = tilingEdges(this.camera.motion).map((edge) => edge.map((z) => this.camera.pixels(z)));
    this.painter.paths(edges, { stroke: this.theme.grid, alpha, width: 0.8 });
  }

  // The circle at a distance from a point of the unit disk, as pixels. In Poincaré's model it is a circle off centre.
  ring(centre, distance) {
    const z = move(this.camera.motion, centre);
    const t = Math.tanh(distance / 2);
    const shrink = 1 / (1 - t * t * dot(z, z));
    const [middle, radius] = [times((1 - t * t) * shrink, z), t * (1 - dot(z, z)) * shrink];
    const point = (_, step) => this.camera.pixels(add(middle, polar(radius, (2 * Math.PI * step) / RING_STEPS)));
    return Array.from({ length: RING_STEPS + 1 }, point);
  }

  lines(lines, style) {
    this.painter.paths(lines.map((line) => line.map((point) => this.camera.at(point))), style);
  }

  // Geodesics between pairs of points.
  arcs(pairs, style, { c = 1, steps = ARC_STEPS } = {}) {
    this.lines(pairs.map(([x, y]) => geodesic(x, y, steps, c)), style);
  }

  // A straight arrow between two points.
  arrow(from, to, colour) {
    const [tail, tip] = [this.camera.at(from), this.camera.at(to)];
    const [x, y] = subtract(tail, tip);
    const barb = (turn) => add(tip, polar(Math.min(12 * this.unit, norm([x, y])), Math.atan2(y, x) + turn));
    this.painter.paths([[tail, tip], [barb(0.4), tip, barb(-0.4)]], { stroke: colour, width: 2 * this.unit });
  }

  dots(points, radius, style) {
    this.painter.circles(points.map((point) => [...this.camera.at(point), radius * this.unit]), style);
  }

  dot(point, colour, radius = 5) {
    this.dots([point], radius, { fill: colour, stroke: this.theme.inner, width: 1.2 });
  }

  // A dot that looks as if it can be dragged.
  handle(point, colour) {
    this.dots([point], 14, { fill: colour, alpha: 0.2 });
    this.dot(point, colour, 7);
  }

  star(point, radius = 11, colour = this.theme.ink) {
    const centre = this.camera.at(point);
    const corner = (_, step) => add(centre, polar(radius * this.unit * (step % 2 ? 0.45 : 1), (step / 5 - 0.5) * Math.PI));
    this.painter.paths([Array.from({ length: 11 }, corner)], { fill: colour, stroke: this.theme.inner });
  }

  origin() {
    this.dots([ORIGIN], 2, { fill: this.theme.faint });
  }

  type(size, style) {
    return { size: size * this.unit, fill: this.theme.ink, halo: this.theme.inner, ...style };
  }
}
