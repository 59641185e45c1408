// What a picture keeps and what it loses: in words, as neighbour recall beside chance, and as a Shepard plot.

import { element, fixed, percent } from "../dom.js";
import { Stage } from "../stage.js";

export function recallSentence({ neighbours, recall, chance }) {
  return `Of each point's ${neighbours} true nearest neighbours, ${percent(recall)} are nearest in the picture too; chance gives ${percent(chance)}.`;
}

export function honesty({ exact, inexact, fidelity, centred }) {
  const words = element(
    "div",
    element("p", element("b", "Exact. "), exact),
    element("p", element("b", "Not exact. "), inexact),
    element("p", element("b", "Neighbour recall. "), fidelity ? recallSentence(fidelity) : "There are too few points to measure it.", fidelity && centred && " Chance here is the same radii with shuffled angles."),
    fidelity && element("p", element("b", "Shepard plot. "), "Each dot is a pair of points; a faithful picture would put them all on the diagonal.", fidelity.correlation !== null && ` Their rank correlation is ${fixed(fidelity.correlation)}.`),
  );
  const plot = fidelity && new Stage({ name: "Shepard plot", draw: (pen) => drawShepard(pen, fidelity.shepard) });
  return element("section.honesty", words, plot?.element);
}

function drawShepard({ painter, camera, theme }, pairs) {
  const [left, right, top, bottom] = [26, camera.width - 10, 22, camera.height - 34];
  const most = Math.ceil(Math.max(...pairs.flat(), 1e-9));
  const at = ([x, y]) => [left + ((right - left) * x) / most, bottom - ((bottom - top) * y) / most];
  const type = { size: 12, fill: theme.soft };
  painter.paths([[at([0, most]), at([0, 0]), at([most, 0])]], { stroke: theme.faint });
  painter.paths([[at([0, 0]), at([most, most])]], { stroke: theme.soft, dash: [4, 4] });
  painter.circles(pairs.map((pair) => [...at(pair), 1.5]), { fill: theme.blue, alpha: pairs.length > 200 ? 0.3 : 0.8 });
  for (const tick of [0, most / 2, most]) {
    painter.text(String(tick), [at([tick, 0])[0], bottom + 10], type);
    if (tick) painter.text(String(tick), [left - 4, at([0, tick])[1]], { ...type, align: "right" });
  }
  painter.text("distance in the model", [(left + right) / 2, bottom + 26], type);
  painter.text("distance in the picture", [left, 8], { ...type, align: "left" });
}
