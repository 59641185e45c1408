// Lesson 1: distance, geodesics, a triangle's angles, and what is left of them as the curvature goes to 0.

import { element, fixed, slider } from "../dom.js";
import { ORIGIN, angleAt, distance, dot, expmap0, geodesic, norm, polar, subtract } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { plain } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, handlesOf, lessonFrame, number, tinted } from "./formula.js";

const STEPS = 10;
const RINGS = 14;

export function build(root) {
  const corners = { A: [-0.32, -0.16], B: [0.9, -0.24], C: [0.02, 0.84] };
  const labels = new Labels();
  let c = 1;
  const stage = new Stage({
    name: "A triangle of geodesics. The arrow keys move a corner, and the space bar chooses the next.",
    handles: () => handlesOf(corners),
    draw: (pen) => (draw(pen, labels, corners, c), write(numbers(corners, c))),
  });
  stage.camera.projection = plain(1);
  const curvature = slider("Curvature c", { min: 0, max: 1, step: 0.01, value: c, format: fixed }, (value) => {
    c = value;
    stage.redraw();
  });
  const note = "Drag A, B and C. The plane's curvature is −c. The rings are half a unit apart, and the dots cut AB into ten steps of equal length. Everything here is exact.";
  const write = lessonFrame(root, { picture: stage.element, controls: curvature, note });
}

const anglesOf = ({ A, B, C }, c) => [angleAt(A, B, C, c), angleAt(B, C, A, c), angleAt(C, A, B, c)].map((angle) => (180 * angle) / Math.PI);

function draw(pen, labels, corners, c) {
  const { A, B, C } = corners;
  const { theme, camera, painter } = pen;
  pen.disk({ size: 1 / Math.sqrt(Math.max(c, 1e-3)), rim: true });
  const radii = Array.from({ length: RINGS }, (_, ring) => norm(expmap0(polar((ring + 1) / 4, 0), c)));
  painter.circles(radii.map((radius) => [...camera.at(ORIGIN), radius * camera.radius]), { stroke: theme.grid, alpha: 0.55 });
  pen.origin();
  const sides = [[A, B], [B, C], [C, A]];
  pen.lines([sides.flatMap(([x, y]) => geodesic(x, y, 60, c))], { fill: theme.blue, alpha: 0.14 });
  pen.lines([[A, B, C, A]], { stroke: theme.faint, dash: [3, 5] });
  pen.arcs(sides.slice(1), { stroke: theme.blue, width: 2.2 * pen.unit }, { c });
  pen.arcs([[A, B]], { stroke: theme.orange, width: 2.6 * pen.unit }, { c });
  for (const step of geodesic(A, B, STEPS, c)) pen.dot(step, theme.orange, 4);
  const angles = anglesOf(corners, c);
  for (const corner of [A, B, C]) pen.handle(corner, theme.blue);
  const label = ([name, point], index) => labelAt(pen, point, `${name}  ${fixed(angles[index], 0)}°`, { key: name, radius: 10, size: 17, weight: 600 });
  labels.draw(pen, Object.entries(corners).map(label));
}

function numbers(corners, c) {
  const { A, B } = corners;
  const angles = anglesOf(corners, c);
  const sum = angles[0] + angles[1] + angles[2];
  const gap = norm(subtract(A, B));
  const steps = geodesic(A, B, STEPS, c);
  const drawn = steps.slice(1).map((point, step) => norm(subtract(point, steps[step])));
  const result = tinted("orange", fixed(distance(A, B, c), 3));
  const root = Math.sqrt(c);
  const rooms = ["√(", number(1 - c * dot(A, A)), " × ", number(1 - c * dot(B, B)), ")"];
  return [
    element("h4", "The distance from A to B"),
    c
      ? formula(
          ["d = ", fraction("2", "√c"), " arsinh ", fraction("√c ‖A − B‖", "√((1 − c‖A‖²)(1 − c‖B‖²))")],
          ["= ", fraction("2", number(root)), " arsinh ", fraction([number(root), " × ", number(gap)], rooms), " = ", result],
        )
      : formula(["d = 2‖A − B‖ = 2 × ", number(gap), " = ", result]),
    element("p", "Each step is ", number(distance(A, B, c) / STEPS), " long. On the screen the longest is ", number(Math.max(...drawn) / Math.min(...drawn) || 1, 1), " times the shortest."),
    element("h4", "The angles"),
    formula([number(angles[0], 1), "° + ", number(angles[1], 1), "° + ", number(angles[2], 1), "° = ", tinted("blue", `${fixed(sum, 1)}°`)]),
    c
      ? formula(["area = ", fraction("π − sum", "c"), " = ", fraction(number(((180 - sum) * Math.PI) / 180), number(c)), " = ", number(((180 - sum) * Math.PI) / 180 / c)])
      : element("p", "The plane is flat: the rim has gone to infinity, and the angles add up to 180°."),
  ];
}
