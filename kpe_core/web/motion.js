// Isometries of the unit disk: z -> (a z + b) / (b* z + a*) for complex a and b, with |a|² - |b|² = 1.

import { add, dot, negative, subtract, times } from "./geometry.js";

const product = (x, y) => [x[0] * y[0] - x[1] * y[1], x[0] * y[1] + x[1] * y[0]];
const conjugate = (x) => [x[0], -x[1]];

export const STILL = { a: [1, 0], b: [0, 0] };
export const HALF_TURN = { a: [0, 1], b: [0, 0] };

export function move({ a, b }, z) {
  const below = add(product(conjugate(b), z), conjugate(a));
  return times(1 / dot(below, below), product(add(product(a, z), b), conjugate(below)));
}

// z -> t ⊕ z
export function translation(t) {
  const scale = 1 / Math.sqrt(1 - dot(t, t));
  return { a: [scale, 0], b: times(scale, t) };
}

// The Möbius translation that takes p to q.
export function carrying(p, q) {
  const [pp, qq] = [dot(p, p), dot(q, q)];
  return translation(times(1 / (1 - pp * qq), subtract(times(1 - pp, q), times(1 - qq, p))));
}

// `second` after `first`.
export function compose(second, first) {
  return {
    a: add(product(second.a, first.a), product(second.b, conjugate(first.b))),
    b: add(product(second.a, first.b), product(second.b, conjugate(first.a))),
  };
}

export const inverse = ({ a, b }) => ({ a: conjugate(a), b: negative(b) });
