// The tiling by regular heptagons, three at each corner. It shows how the disk shrinks what lies near its rim.

import { ORIGIN, geodesic, norm, polar } from "./geometry.js";
import { HALF_TURN, STILL, compose, inverse, move, translation } from "./motion.js";

const SIDES = 7;
const REACH = 0.975;
const TO_CORNER = Math.acosh(1 / Math.tan(Math.PI / SIDES) / Math.tan(Math.PI / 3));
const TO_EDGE = Math.acosh(Math.cos(Math.PI / 3) / Math.sin(Math.PI / SIDES));

const around = (distance, turn) =>
  Array.from({ length: SIDES }, (_, side) => polar(Math.tanh(distance / 2), (2 * Math.PI * (side + turn)) / SIDES));

// Half a turn about the middle of an edge takes the tiling to itself, and the first tile to a neighbour.
const FLIPS = around(TO_EDGE, 0.5).map((middle) =>
  compose(translation(middle), compose(HALF_TURN, inverse(translation(middle)))),
);

function generate() {
  const seen = new Set();
  const isNew = (point) => {
    const key = point.map((value) => Math.round(value * 1e4 + 0.123)).join();
    return !seen.has(key) && seen.add(key);
  };
  const corners = around(TO_CORNER, 0);
  const tiles = [STILL];
  const found = [];
  for (const tile of tiles) {
    FLIPS.forEach((flip, side) => {
      const [from, to] = [move(tile, corners[side]), move(tile, corners[(side + 1) % SIDES])];
      const edge = geodesic(from, to, 2);
      if (isNew(edge[1])) found.push(norm(from) < 0.9 ? edge : [from, to]);
      const next = compose(tile, flip);
      if (norm(move(next, ORIGIN)) < REACH && isNew(move(next, ORIGIN))) tiles.push(next);
    });
  }
  return found;
}

let edges;

// The edges after a motion. The tiling is laid out from the tile nearest the middle, so that a drag never leaves it.
export function tilingEdges(motion) {
  edges ??= generate();
  for (;;) {
    const nearer = FLIPS.map((flip) => compose(motion, flip)).find((next) => norm(next.b) < norm(motion.b) - 1e-9);
    if (!nearer) return edges.map((edge) => edge.map((z) => move(motion, z)));
    motion = nearer;
  }
}
