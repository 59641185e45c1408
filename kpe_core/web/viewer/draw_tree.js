// One document by meaning: its phrases as a tree, with a colour for each branch.

import { clipped } from "../dom.js";
import { ORIGIN, norm } from "../geometry.js";
import { labelAt } from "../labels.js";
import { move } from "../motion.js";

const ROOMY = 0.6; // Where the disk draws things at least this large, any phrase gets its label.

// A node, its parent, and so on up to its branch. The document is left out.
function lineage({ parents }, node) {
  return node > 0 ? [node, ...lineage({ parents }, parents[node])] : [];
}

export function drawTree(pen, view) {
  const { marks, tree } = view.scene;
  const { theme, unit } = pen;
  const { selected, hovered } = view;
  const points = [...view.scene.points, ...tree.joints];
  const nodes = [...points.keys()].slice(1);
  const isPhrase = (node) => node > 0 && node < marks.length;
  const phrases = nodes.filter(isPhrase);
  const listed = phrases.filter((node) => marks[node].rank <= view.top).sort((a, b) => marks[a].rank - marks[b].rank);
  const main = new Set(listed.flatMap((node) => lineage(tree, node)));
  const path = lineage(tree, selected);
  const branches = nodes.filter((node) => !tree.parents[node]);
  const colour = (node) => theme.categories[branches.indexOf(lineage(tree, node).at(-1))] ?? theme.soft;
  const radius = (node) => (listed.includes(node) ? 4.2 + 5 / Math.sqrt(marks[node].rank) : 3);

  pen.disk();
  if (pen.camera.projection.rim) pen.tiling(0.16);
  for (const node of nodes) {
    const parent = tree.parents[node];
    const width = (path.includes(node) ? 3 : main.has(node) ? 1.9 : 1) * unit;
    const line = isPhrase(parent) ? { alpha: 0.25 + 0.75 * tree.confidences[node] } : { alpha: main.has(node) ? 0.7 : 0.4, dash: [2, 4] };
    pen.arcs([[points[parent], points[node]]], { stroke: colour(node), width, ...line }, { steps: 14 });
  }
  for (const node of phrases.filter((each) => !listed.includes(each))) pen.dots([points[node]], 3, { fill: colour(node), alpha: 0.75 });
  for (const node of listed.toReversed()) pen.dot(points[node], colour(node), radius(node));
  if (selected) pen.dots([points[selected]], radius(selected) + 4, { stroke: theme.orange, width: 2.4 * unit });
  pen.star(ORIGIN);

  const label = (node) => {
    const { text, rank } = marks[node];
    const style = listed.includes(node) ? { size: 13 + 3 / Math.sqrt(rank), weight: rank <= 5 ? 600 : 400 } : { size: 12, fill: theme.soft };
    return labelAt(pen, points[node], clipped(text, 44), { key: node, radius: radius(node) + 1, ...style, ...(node === selected && { fill: theme.orange }) });
  };
  const roomy = (node) => pen.camera.zoom * (1 - norm(move(pen.camera.motion, points[node])) ** 2) > ROOMY;
  const children = phrases.filter((node) => selected && tree.parents[node] === selected);
  const named = [...new Set([...path, ...children, ...listed, ...main, hovered, ...phrases.filter(roomy)])].filter(isPhrase);
  view.labels.draw(pen, [labelAt(pen, ORIGIN, "document", { key: 0, size: 13, radius: 10, fill: theme.soft }), ...named.map(label)]);
}
