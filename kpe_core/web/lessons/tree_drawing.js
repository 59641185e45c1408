// A hierarchy drawn in the disk or in the plane, for the lessons that compare the two.

import { clipped, element, fixed } from "../dom.js";
import { norm } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { move } from "../motion.js";
import { plain } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, tinted } from "./formula.js";

const MOST_LABELS = 22;

// A picture of curvature `c` under its title. Give it `points`, and fill its `scores`.
export function treeSide(title, c, hierarchy) {
  const branches = branchesOf(hierarchy);
  const side = { c, labels: new Labels(), scores: element("span") };
  side.stage = new Stage({ name: `The hierarchy in the ${title}`, movable: c > 0, draw: (pen) => draw(pen, side, hierarchy, branches) });
  side.element = element("div.twin", element("h4", title, side.scores), side.stage.element);
  return side;
}

export function distortionFormula(edge, disk, plane) {
  const both = [tinted("blue", fixed(disk, 3)), " in the disk, ", tinted("orange", fixed(plane, 3)), " in the plane"];
  return formula(["distortion = mean of |", fraction("distance", [edge, " × edges between them"]), " − 1| = ", both]);
}

// Each node's branch, for its colour: the first ancestor that is no larger than half of the hierarchy.
function branchesOf({ names, edges }) {
  const parents = names.map(() => Infinity);
  for (const [child, parent] of edges) parents[child] = Math.min(parents[child], parent);
  const sizes = names.map(() => 1);
  for (let node = names.length - 1; node > 0; node--) sizes[parents[node]] += sizes[node];
  const isTrunk = (node) => !node || sizes[node] > names.length / 2;
  const heads = [...names.keys()].filter((node) => !isTrunk(node) && isTrunk(parents[node])).sort((a, b) => sizes[b] - sizes[a]);
  const colours = [];
  names.forEach((_, node) => colours.push(isTrunk(node) || isTrunk(parents[node]) ? heads.indexOf(node) : colours[parents[node]]));
  return { colours, sizes };
}

function draw(pen, { c, points, labels }, { names, edges }, { colours, sizes }) {
  const { theme, camera } = pen;
  if (c) pen.disk();
  else {
    camera.projection = plain(1.04 * Math.max(1, ...points.map(norm)));
    pen.plane(0.5);
  }
  const small = names.length > 300;
  const colourOf = (node) => theme.categories[colours[node]] ?? theme.soft;
  for (const [colour, own] of Map.groupBy(edges, ([child]) => colourOf(child))) {
    const ends = own.map(([child, parent]) => [points[child], points[parent]]);
    pen.arcs(ends, { stroke: colour, alpha: 0.6, width: small ? 0.8 : 1.4 }, { c, steps: c ? (small ? 5 : 10) : 1 });
    pen.dots(ends.map(([child]) => child), small ? 1.8 : 3.2, { fill: colour });
  }
  pen.star(points[0], 8);
  const claim = (node) => Math.sqrt(sizes[node]) * (c ? 1 - norm(move(camera.motion, points[node])) ** 2 : 1);
  const named = [...names.keys()].filter((node) => names[node]).sort((a, b) => claim(b) - claim(a)).slice(0, MOST_LABELS);
  labels.draw(pen, named.map((node) => labelAt(pen, points[node], clipped(names[node], 24), { key: node, size: 13, radius: 3 })));
}
