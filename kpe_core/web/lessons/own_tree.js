// Lesson 7: a person's own tree, as well as it fits the disk and as well as it fits the plane.

import { element, fill, fixed, segmented, table } from "../dom.js";
import { number, printed, tinted } from "./formula.js";
import { distortionFormula, treeSide } from "./tree_drawing.js";

const USUAL_EDGE = 2;

export function build(root, tree) {
  const [disk, plane] = [treeSide("Poincaré disk", 1, tree), treeSide("Flat plane", 0, tree)];
  const [verdict, sums] = [element("span.verdict"), element("div.row.sums")];
  const ratio = ({ distortion }) => (printed(distortion, 3) ? fixed(printed(tree.plane.distortion, 3) / printed(distortion, 3), 1) : "–");
  const lengths = tree.disks.map(({ edge }) => fixed(edge));
  const byLength = table([
    ["Edge length", ...lengths],
    ["Distortion in the disk", ...tree.disks.map(({ distortion }) => fixed(distortion, 3))],
    ["The plane's, divided by it", ...tree.disks.map(ratio)],
  ]);

  function show(side, { points, distortion }) {
    side.points = points;
    fill(side.scores, "distortion ", element("b.live", fixed(distortion, 3)));
    side.labels.forget();
    side.stage.reset();
  }

  function choose(index) {
    const fit = tree.disks[index];
    show(disk, fit);
    const factor = ratio(fit);
    const words = Number(factor) > 1 ? ["the plane distorts this tree ", tinted("orange", factor), " times as much as the disk."] : ["the disk has no advantage here."];
    fill(verdict, `${tree.names.length} nodes: `, words);
    fill(sums, distortionFormula("edge length", fit.distortion, tree.plane.distortion), byLength);
  }

  const first = Math.max(0, tree.disks.findLastIndex(({ edge }) => edge <= USUAL_EDGE));
  const edge = element("div.row", element("span", "Edge length in the disk"), segmented("Edge length in the disk", lengths, choose, first));
  const note = [
    "Both pictures are fitted to lower this very figure, the plane from five starts and the disk from one. ",
    "A distortion of ", number(0.1, 3), " means that the distance between two nodes is off by a tenth, on average. ",
    "The tree itself was made by a program, and may have mistakes. Drag the disk, or double-click a branch.",
  ];
  fill(root, element("div.toolbar", edge, verdict), element("div.twins", disk.element, plane.element), sums, element("p.note", note));
  show(plane, tree.plane);
  choose(first);
}
