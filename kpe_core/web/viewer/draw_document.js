// The picture of one document: rings around it, and its phrases.

import { clipped } from "../dom.js";
import { ORIGIN } from "../geometry.js";
import { labelAt } from "../labels.js";
import { drawRings } from "../rings.js";
import { drawLegend } from "./colouring.js";

export function drawDocument(pen, view) {
  const { marks, points, curvature } = view.scene;
  const { theme, unit } = pen;
  const { selected, hovered, colouring } = view;
  const phrases = [...marks.keys()].slice(1);
  const listed = phrases.filter((index) => marks[index].rank <= view.top).sort((a, b) => marks[a].rank - marks[b].rank);
  const radius = (index) => (listed.includes(index) ? 4.2 + 5 / Math.sqrt(marks[index].rank) : 3);
  const parts = selected ? marks[selected].links : [];
  const near = selected ? marks[selected].neighbours.map(([index]) => index) : [];

  pen.disk();
  if (pen.camera.projection.rim) pen.tiling(0.16);
  const taken = drawRings(pen, ORIGIN, view.reach, curvature);
  for (const index of listed) {
    const style = { stroke: colouring.colour(index, theme), alpha: selected ? 0.15 : 0.42, width: (radius(index) / 5) * unit };
    pen.arcs([[ORIGIN, points[index]]], style);
  }
  if (selected) {
    pen.arcs(parts.map((part) => [points[selected], points[part]]), { stroke: theme.orange, width: 1.6 * unit, dash: [5, 5] });
    pen.arcs([[ORIGIN, points[selected]]], { stroke: theme.orange, width: 2.6 * unit });
    pen.dots(near.map((index) => points[index]), 11, { stroke: theme.ink, dash: [2, 2.5], width: 1.3 });
  }
  for (const index of phrases.filter((each) => !listed.includes(each))) {
    pen.dots([points[index]], radius(index), { fill: colouring.colour(index, theme), alpha: 0.75 });
  }
  for (const index of listed.toReversed()) {
    pen.dots([points[index]], 1.9 * radius(index), { fill: colouring.colour(index, theme), alpha: 0.16 });
    pen.dot(points[index], colouring.colour(index, theme), radius(index));
  }
  if (selected) pen.dots([points[selected]], radius(selected) + 4, { stroke: theme.orange, width: 2.4 * unit });
  pen.star(ORIGIN);

  const label = (index) => {
    const { text, rank } = marks[index];
    const style = listed.includes(index) ? { size: 13 + 4 / Math.sqrt(rank), weight: rank <= 5 ? 600 : 400 } : { size: 13, fill: theme.soft };
    const accent = index === selected || parts.includes(index) ? { fill: theme.orange } : {};
    return labelAt(pen, points[index], clipped(text, 44), { key: index, radius: radius(index) + 1, ...style, ...accent });
  };
  const named = [...new Set([selected, ...parts, ...listed, ...near, hovered])].filter(Boolean);
  const centre = labelAt(pen, ORIGIN, "document", { key: 0, size: 13, radius: 10, fill: theme.soft });
  view.labels.draw(pen, [centre, ...named.map(label)], { taken: [...taken, ...drawLegend(pen, colouring)] });
}
