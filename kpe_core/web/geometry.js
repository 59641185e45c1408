// The Poincaré disk of curvature -c, as in geometry/ball.py (Eq. 1-9 of the HyperMatch paper). A point is [x, y].

const TINY = 1e-15;
const EDGE = 1 - 1e-12;

export const ORIGIN = [0, 0];
export const add = (x, y) => [x[0] + y[0], x[1] + y[1]];
export const subtract = (x, y) => [x[0] - y[0], x[1] - y[1]];
export const times = (factor, x) => [factor * x[0], factor * x[1]];
export const negative = (x) => [-x[0], -x[1]];
export const dot = (x, y) => x[0] * y[0] + x[1] * y[1];
export const norm = (x) => Math.sqrt(dot(x, x));
export const polar = (radius, angle) => [radius * Math.cos(angle), radius * Math.sin(angle)];
export const mean = (points) => times(1 / points.length, points.reduce(add));
export const within = (radius, x) => times(Math.min(1, radius / Math.max(norm(x), TINY)), x);

const room = (x, c) => Math.max(1 - c * dot(x, x), 1 - EDGE * EDGE);
const tanh = (r, c) => (c ? Math.min(Math.tanh(Math.sqrt(c) * r), EDGE) / Math.sqrt(c) : r);
const artanh = (r, c) => (c ? Math.atanh(Math.min(Math.sqrt(c) * r, EDGE)) / Math.sqrt(c) : r);
const resized = (x, size, c) => times(size(Math.max(norm(x), TINY), c) / Math.max(norm(x), TINY), x);

export const conformalFactor = (x, c = 1) => 2 / room(x, c);
export const lorentzFactor = (x, c = 1) => conformalFactor(x, c) - 1;

// Eq. 1, regrouped around x + y so that nothing cancels when y is near -x.
export function mobiusAdd(x, y, c = 1) {
  const total = add(x, y);
  const gap = c * dot(total, total);
  const sum = times(1 / (room(x, c) * room(y, c) + gap), add(times(room(x, c), total), times(gap, x)));
  return c ? within(EDGE / Math.sqrt(c), sum) : sum;
}

// Eq. 3 in its arsinh form. At c = 0 it is twice the Euclidean distance.
export function distance(x, y, c = 1) {
  const chord = norm(subtract(x, y)) / Math.sqrt(room(x, c) * room(y, c));
  return c ? (2 * Math.asinh(Math.sqrt(c) * chord)) / Math.sqrt(c) : 2 * chord;
}

export const expmap0 = (v, c = 1) => resized(v, tanh, c);
export const logmap0 = (y, c = 1) => resized(y, artanh, c);
export const expmap = (x, v, c = 1) => mobiusAdd(x, expmap0(times(1 / room(x, c), v), c), c); // Eq. 4
export const logmap = (x, y, c = 1) => times(room(x, c), logmap0(mobiusAdd(negative(x), y, c), c)); // Eq. 5
export const toPoincare = (klein, c = 1) => times(1 / (1 + Math.sqrt(room(klein, c))), klein); // Eq. 8
export const toKlein = (x, c = 1) => times(2 / (1 + c * dot(x, x)), x); // Eq. 9

// Eq. 7, by way of Eq. 9 and Eq. 8.
export function einsteinMidpoint(points, c = 1) {
  const weights = points.map((x) => lorentzFactor(x, c));
  const weighted = points.map((x, index) => times(weights[index], toKlein(x, c))).reduce(add);
  return toPoincare(times(1 / weights.reduce((a, b) => a + b), weighted), c);
}

// The geodesic from x to y, in `steps` steps of equal length.
export function geodesic(x, y, steps, c = 1) {
  const v = logmap(x, y, c);
  return Array.from({ length: steps + 1 }, (_, step) => (step < steps ? expmap(x, times(step / steps, v), c) : y));
}

// The angle at x between the geodesics to y and to z, in radians.
export function angleAt(x, y, z, c = 1) {
  const [u, v] = [logmap(x, y, c), logmap(x, z, c)];
  return Math.abs(Math.atan2(u[0] * v[1] - u[1] * v[0], dot(u, v)));
}
