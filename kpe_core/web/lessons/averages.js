// Lesson 3: the Einstein midpoint against the Euclidean mean, in Poincaré's model and in Klein's.

import { element, fixed, percent, segmented, table } from "../dom.js";
import { distance, einsteinMidpoint, lorentzFactor, mean, norm, toKlein, toPoincare, within } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { KLEIN, POINCARE } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, handlesOf, lessonFrame, number, pair, printed, printedParts, sub, tinted } from "./formula.js";

export function build(root) {
  const named = { A: [-0.42, 0.22], B: [-0.28, -0.4], C: [0.08, 0.3], D: [0.7, -0.25] };
  const labels = new Labels();
  const stage = new Stage({
    name: "Four points and their averages. The arrow keys move a point, and the space bar chooses the next.",
    handles: () => handlesOf(named),
    draw: (pen) => (draw(pen, labels, named), write(numbers(named))),
  });
  const models = [POINCARE, KLEIN];
  const toolbar = segmented("Model of the disk", models.map(({ name }) => name), (index) => {
    stage.camera.projection = models[index];
    stage.redraw();
  });
  const note = "Drag the points; the area of each halo is its weight γ. In Klein's model the geodesics are straight, and the midpoint is a plain weighted mean. Everything here is exact.";
  const write = lessonFrame(root, { toolbar, picture: stage.element, note });
}

function draw(pen, labels, named) {
  const { theme } = pen;
  const points = Object.values(named);
  const [midpoint, flat] = [einsteinMidpoint(points), mean(points)];
  pen.disk();
  pen.tiling(0.3);
  pen.origin();
  pen.arcs(points.map((point) => [midpoint, point]), { stroke: theme.orange, width: 1.6 * pen.unit, alpha: 0.7 });
  for (const point of points) {
    pen.dots([point], 12 * Math.sqrt(lorentzFactor(point)), { fill: theme.blue, alpha: 0.2 });
    pen.dot(point, theme.blue, 7);
  }
  pen.dots([flat], 6, { stroke: theme.green, width: 2.5 * pen.unit });
  pen.star(midpoint, 12, theme.orange);
  labels.draw(pen, [
    labelAt(pen, midpoint, "Einstein midpoint", { fill: theme.orange, weight: 600, radius: 10 }),
    labelAt(pen, flat, "Euclidean mean", { fill: theme.green, weight: 600 }),
    ...Object.entries(named).map(([name, point]) => labelAt(pen, point, name, { size: 17, weight: 600 })),
  ]);
}

function numbers(named) {
  const points = Object.values(named);
  const norms = printed(points.map(norm), 3);
  const inKlein = printed(norms.map((x) => (2 * x) / (1 + x * x)), 5);
  const weights = printed(inKlein.map((k) => 1 / Math.sqrt(1 - k * k)));
  const shares = printedParts(weights.map((weight) => weight / weights.reduce((a, b) => a + b)), 2);
  const row = (name, at) => [name, fixed(norms[at], 3), fixed(inKlein[at], 5), fixed(weights[at]), percent(shares[at])];
  const averaged = printed(toKlein(einsteinMidpoint(points)), 4);
  const midpoint = toPoincare(within(0.9999, averaged));
  return [
    element("h4", "To Klein's model, and weigh"),
    formula(["k = ", fraction("2x", "1 + ‖x‖²"), "\u2003 γ = ", fraction("1", "√(1 − ‖k‖²)")]),
    table(Object.keys(named).map(row), ["", "‖x‖", "‖k‖", "γ", "share"]),
    element("h4", "Average, and go back"),
    formula(
      ["m", sub("K"), " = ", fraction("Σ γ k", "Σ γ"), " = ", pair(averaged, 4)],
      [tinted("orange", "m"), " = ", fraction(["m", sub("K")], ["1 + √(1 − ‖m", sub("K"), "‖²)"]), " = ", pair(midpoint)],
    ),
    element("p", "The ", tinted("green", "Euclidean mean"), " of the Poincaré coordinates is ", pair(mean(points)), ", at a distance of ", number(distance(midpoint, mean(points))), " from it."),
  ];
}
