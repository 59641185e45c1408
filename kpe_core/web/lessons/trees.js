// Lesson 4: one hierarchy, trained live in the disk and in the plane.

import { button, element, fill, fixed, slider } from "../dom.js";
import { number } from "./formula.js";
import { distortionFormula, treeSide } from "./tree_drawing.js";
import { Embedding, STEPS, graphOf } from "./tree_embedding.js";

const MEASURED_PAIRS_A_STEP = 60_000; // A large hierarchy is measured less often.

export function build(root, hierarchy) {
  const graph = graphOf(hierarchy);
  const sides = [treeSide("Poincaré disk", 1, hierarchy), treeSide("Flat plane", 0, hierarchy)];
  const [status, sums] = [element("span.soft"), element("div.row.sums")];
  const longest = Math.min(2.5, Math.floor(100 * graph.longestEdge) / 100);
  const settings = { edge: Math.min(1.5, longest), seed: 1 };
  let run = 0;

  function report() {
    for (const own of sides) {
      own.measured = own.embedding.measure();
      const { distortion, precision } = own.measured;
      fill(own.scores, "distortion ", element("b.live", fixed(distortion, 3)), " · mean average precision ", element("b.live", fixed(precision, 3)));
    }
    const [disk, plane] = sides.map(({ measured }) => measured);
    fill(sums, distortionFormula(number(settings.edge), disk.distortion, plane.distortion));
  }

  function train() {
    const own = ++run;
    const every = Math.ceil(graph.hops.length ** 2 / MEASURED_PAIRS_A_STEP);
    for (const each of sides) {
      each.embedding = new Embedding(graph, { c: each.c, ...settings });
      each.points = each.embedding.points;
      each.stage.reset();
    }
    requestAnimationFrame(function advance() {
      if (own !== run || !root.isConnected) return;
      for (const each of sides) each.embedding.train(), (each.points = each.embedding.points), each.stage.redraw();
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
  const note = "Both pictures show the embeddings exactly. Drag the disk, or double-click a branch. Lower distortion is better; mean average precision is 1 when each node's nearest nodes are its parents and children.";
  fill(root, element("div.toolbar", edge, again, status), element("div.twins", sides.map((own) => own.element)), sums, element("p.note", note));
  train();
}
