// The picture of many documents: dots for documents, diamonds for phrases. It has no rings, as no distance is kept.

import { clipped } from "../dom.js";
import { dot } from "../geometry.js";
import { labelAt } from "../labels.js";
import { move } from "../motion.js";
import { drawLegend } from "./colouring.js";

const MOST_LABELS = 28;
const MOST_ARCS = 150;

const diamond = ([x, y, r]) => [[x - r, y], [x, y - r], [x + r, y], [x, y + r]];

export function drawCorpus(pen, view) {
  const { marks, points } = view.scene;
  const { painter, camera, theme, unit } = pen;
  const { selected, hovered, matches, colouring } = view;
  const size = unit * Math.min(Math.max(70 / Math.sqrt(marks.length), 3.2), 7) * camera.zoom ** 0.3;
  // As with everything in the disk, a dot is smaller near the rim. `room` is 1 in the middle and 0 there.
  const spots = points.map((point, index) => {
    const z = move(camera.motion, point);
    const room = camera.projection.rim ? Math.max(1 - dot(z, z), 0) : 0.3;
    return { index, room, circle: [...camera.pixels(z), size * (0.5 + 0.6 * Math.sqrt(room))] };
  });
  const linked = selected === null ? [] : marks[selected].links.slice(0, MOST_ARCS);
  const near = selected === null ? [] : marks[selected].neighbours.map(([index]) => index);

  if (camera.flat) pen.plane(0.2);
  else pen.disk();
  if (camera.projection.rim) pen.tiling(0.22);
  pen.arcs(linked.map((index) => [points[selected], points[index]]), { stroke: theme.ink, alpha: 0.45, width: unit }, { steps: 24, c: camera.flat ? 0 : 1 });
  const groupOf = ({ index }) => [marks[index].kind, !matches || matches.has(index), colouring.colour(index, theme)].join();
  for (const group of [...Map.groupBy(spots, groupOf).values()].reverse()) {
    const { index } = group[0];
    const alpha = !matches || matches.has(index) ? 0.9 : 0.12;
    const circles = group.map(({ circle }) => circle);
    if (marks[index].kind === "phrase") painter.paths(circles.map(diamond), { fill: theme.soft, alpha: 0.8 * alpha });
    else painter.circles(circles, { fill: colouring.colour(index, theme), alpha });
  }
  pen.dots(near.map((index) => points[index]), size / unit + 4, { stroke: theme.ink, dash: [2, 2.5], width: 1.3 });
  if (selected !== null) pen.dots([points[selected]], size / unit + 4, { stroke: theme.ink, width: 2.4 * unit });

  // Common phrases are named first, and of those, the ones with the most room.
  const claim = ({ index, room }) => room * (marks[index].kind === "phrase" ? marks[index].links.length : 0.02);
  const others = spots.filter(({ index }) => !matches || matches.has(index)).sort((a, b) => claim(b) - claim(a));
  const rest = selected === null ? others.slice(0, MOST_LABELS).map(({ index }) => index) : [...near, ...linked];
  const named = [...new Set([selected, ...rest.slice(0, MOST_LABELS), hovered])].filter((index) => index !== null);
  const label = (index) =>
    labelAt(pen, points[index], clipped(marks[index].text, 34), {
      key: index,
      radius: spots[index].circle[2] / unit,
      size: index === selected ? 15 : 13,
      weight: index === selected ? 600 : 400,
      fill: marks[index].kind === "phrase" || index === selected ? theme.ink : theme.soft,
    });
  view.labels.draw(pen, named.map(label), { taken: drawLegend(pen, colouring) });
}
