// Rings around a point, labelled with their distance from it.

import { boxAround } from "./labels.js";

const STEPS = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100];
const MOST_RINGS = 7;

export const ringStep = (reach) => STEPS.find((step) => reach / step <= MOST_RINGS) ?? reach / MOST_RINGS;

// Rings out to the distance `reach` in a ball of curvature -c. Returns the boxes of their labels.
export function drawRings(pen, centre, reach, c) {
  const { painter, theme } = pen;
  const step = ringStep(reach);
  const distances = Array.from({ length: Math.floor(reach / step + 1e-9) }, (_, ring) => Number(((ring + 1) * step).toPrecision(3)));
  const rings = distances.map((distance) => pen.ring(centre, Math.sqrt(c) * distance));
  painter.paths(rings, { stroke: theme.grid, alpha: 0.8 });
  const style = pen.type(11.5, { fill: theme.soft });
  const boxes = [];
  rings.forEach((ring, number) => {
    const lowest = ring.reduce((a, b) => (b[1] > a[1] ? b : a));
    if (boxes.length && lowest[1] - 0.5 * style.size < boxes.at(-1).bottom) return;
    const text = number ? String(distances[number]) : `d = ${distances[number]}`;
    painter.text(text, lowest, style);
    boxes.push(boxAround(lowest, painter.measure(text, style) / 2 + 2, 0.5 * style.size));
  });
  return boxes;
}
