// What a picture keeps and what it loses: in words, as neighbour recall beside chance, and as a Shepard plot.

import { element, fixed, percent } from "../dom.js";
import { Stage } from "../stage.js";

// What a layout is measured against, by what it keeps: the Shepard plot's axes.
const AXES = {
  distances: ["distance in the model", "distance in the picture"],
  angles: ["distance in meaning", "angle in the picture, in radians"],
  links: ["distance in meaning", "distance in the picture"],
  branches: ["distance in meaning", "distance in the picture"],
};

export function recallSentence({ fidelity: { neighbours, recall, chance }, keeps }) {
  if (keeps === "angles" || keeps === "branches") {
    return `Of the ${neighbours} phrases nearest to each in meaning, ${percent(recall)} are nearest ${keeps === "angles" ? "in angle" : "in the picture"} too; chance gives ${percent(chance)}.`;
  }
  return `Of each point's ${neighbours} true nearest neighbours, ${percent(recall)} are nearest in the picture too; chance gives ${percent(chance)}.`;
}

export const precisionSentence = ([disk, plane]) =>
  `Mean average precision (MAP) is ${fixed(disk.precision, 1)} in the disk and ${fixed(plane.precision, 1)} in the plane. It would be 100 if each document were nearer to its own keyphrases than to any other phrase drawn. Both are fitted by the same method, in the same number of steps.`;

export function honesty({ exact, inexact, fidelity, keeps, centred, layouts }) {
  const sameUnits = keeps === "distances";
  const words = element(
    "div",
    keeps === "links" && element("p", element("b", "Disk against plane. "), precisionSentence(layouts)),
    element("p", element("b", "Exact. "), exact),
    element("p", element("b", "Not exact. "), inexact),
    element("p", element("b", "Neighbour recall. "), fidelity ? recallSentence({ fidelity, keeps }) : "There are too few points to measure it.", fidelity && sameUnits && centred && " Chance here is the same radii with shuffled angles."),
    fidelity && element("p", element("b", "Shepard plot. "), `In the small chart, each dot is a pair of points; a faithful picture would put them all on ${sameUnits ? "the diagonal" : "a rising line"}.`, fidelity.correlation !== null && ` Their rank correlation is ${fixed(fidelity.correlation)}, where 1 means that both distances put the pairs in the same order.`),
  );
  const plot = fidelity && new Stage({ name: "Shepard plot", draw: (pen) => drawShepard(pen, fidelity.shepard, AXES[keeps], sameUnits) });
  return element("section.honesty", words, plot?.element);
}

function drawShepard({ painter, camera, theme }, pairs, [across, up], sameUnits) {
  const [left, right, top, bottom] = [26, camera.width - 10, 22, camera.height - 34];
  const most = Math.ceil(Math.max(...pairs.flat(), 1e-9));
  const widest = sameUnits ? most : Math.ceil(5 * Math.max(...pairs.map(([x]) => x), 1e-9)) / 5;
  const at = ([x, y]) => [left + ((right - left) * x) / widest, bottom - ((bottom - top) * y) / most];
  const type = { size: 12, fill: theme.soft };
  painter.paths([[at([0, most]), at([0, 0]), at([widest, 0])]], { stroke: theme.faint });
  if (sameUnits) painter.paths([[at([0, 0]), at([most, most])]], { stroke: theme.soft, dash: [4, 4] });
  painter.circles(pairs.map((pair) => [...at(pair), 1.5]), { fill: theme.blue, alpha: pairs.length > 200 ? 0.3 : 0.8 });
  for (const share of [0, 0.5, 1]) {
    painter.text(String(share * widest), [at([share * widest, 0])[0], bottom + 10], type);
    if (share) painter.text(String(share * most), [left - 4, at([0, share * most])[1]], { ...type, align: "right" });
  }
  painter.text(across, [(left + right) / 2, bottom + 26], type);
  painter.text(up, [left, 8], { ...type, align: "left" });
}
