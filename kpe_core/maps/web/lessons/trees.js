// Lesson 4: one hierarchy, trained live in the disk and in the plane.

import { button, clipped, element, fill, fixed, slider } from "../dom.js";
import { norm } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { move } from "../motion.js";
import { plain } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, number, tinted } from "./formula.js";
import { Embedding, STEPS, graphOf } from "./tree_embedding.js";

const MOST_LABELS = 22;
const MEASURED_PAIRS_A_STEP = 60_000; // A large hierarchy is measured less often.

export function build(root, hierarchy) {
  const graph = graphOf(hierarchy);
  const branches = branchesOf(hierarchy);
  const sides = [side("Poincaré disk", 1), side("Flat plane", 0)];
  const [status, sums] = [element("span.soft"), element("div.row.sums")];
  const longest = Math.min(2.5, Math.floor(100 * graph.longestEdge) / 100);
  const settings = { edge: Math.min(1.5, longest), seed: 1 };
  let run = 0;

  function side(title, c) {
    const own = { c, title, labels: new Labels(), scores: element("span") };
    const name = `The hierarchy in the ${title}`;
    own.stage = new Stage({ name, movable: c > 0, draw: (pen) => draw(pen, own, hierarchy, branches) });
    own.element = element("div.twin", element("h4", title, own.scores), own.stage.element);
    return own;
  }

  function report() {
    for (const own of sides) {
      own.measured = own.embedding.measure();
      const { distortion, precision } = own.measured;
      fill(own.scores, "distortion ", element("b.live", fixed(distortion, 3)), " · mean average precision ", element("b.live", fixed(precision, 3)));
    }
    const [disk, plane] = sides.map(({ measured }) => measured);
    const both = (name) => [tinted("blue", fixed(disk[name], 3)), " in the disk, ", tinted("orange", fixed(plane[name], 3)), " in the plane"];
    fill(sums, formula(["distortion = mean of |", fraction("distance", [number(settings.edge), " × edges between them"]), " − 1| = ", both("distortion")]));
  }

  function train() {
    const own = ++run;
    const every = Math.ceil(graph.hops.length ** 2 / MEASURED_PAIRS_A_STEP);
    for (const each of sides) (each.embedding = new Embedding(graph, { c: each.c, ...settings })), each.stage.reset();
    requestAnimationFrame(function advance() {
      if (own !== run || !root.isConnected) return;
      for (const { embedding, stage } of sides) embedding.train(), stage.redraw();
      const { step } = sides[0].embedding;
      if (step === 1 || step === STEPS || step % (4 * every) === 0) report();
      fill(status, `${graph.hops.length.toLocaleString("en")} nodes · ${step < STEPS ? `step ${step} of ${STEPS}` : "trained"}`);
      if (step < STEPS) requestAnimationFrame(advance);
      else for (const { labels } of sides) labels.forget();
    });
  }

  const edge = slider("Edge length", { min: Math.min(0.1, longest), max: longest, step: 0.01, value: settings.edge, format: fixed }, (length) => {
    settings.edge = length;
    train();
  });
  const again = button("Train from another start", () => (settings.seed++, train()));
  const note = "Both are the embeddings themselves, not projections. Drag the disk, or double-click a branch. Lower distortion is better; mean average precision is 1 when each node's nearest nodes are its parents and children.";
  fill(root, element("div.toolbar", edge, again, status), element("div.twins", sides.map((own) => own.element)), sums, element("p.note", note));
  train();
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

function draw(pen, { c, embedding, labels }, { names, edges }, { colours, sizes }) {
  const { points } = embedding;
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
