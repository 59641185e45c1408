// Lesson 1: distance, geodesics, a triangle's angles, and what is left of them as the curvature goes to 0.

import { element, fixed, slider } from "../dom.js";
import { ORIGIN, angleAt, distance, dot, expmap0, geodesic, norm, polar, subtract } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { plain } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, handlesOf, lessonFrame, number, printed, printedParts, tinted } from "./formula.js";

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
  const digits = c && c < 0.2 ? 3 : 1; // The area divides the angles' rounding by c.
  const angles = printedParts(anglesOf(corners, c), digits);
  const sum = angles[0] + angles[1] + angles[2];
  const lack = printed(((180 - sum) * Math.PI) / 180, digits + 2);
  const [gap, root, ...room] = printed([norm(subtract(A, B)), Math.sqrt(c), 1 - c * dot(A, A), 1 - c * dot(B, B)], 4);
  const steps = geodesic(A, B, STEPS, c);
  const drawn = steps.slice(1).map((point, step) => norm(subtract(point, steps[step])));
  const length = printed(c ? (2 / root) * Math.asinh((root * gap) / Math.sqrt(room[0] * room[1])) : 2 * gap);
  const result = tinted("orange", fixed(length));
  const rooms = ["√(", number(room[0], 4), " × ", number(room[1], 4), ")"];
  return [
    element("h4", "The distance from A to B"),
    c
      ? formula(
          ["d = ", fraction("2", "√c"), " arsinh ", fraction("√c ‖A − B‖", "√((1 − c‖A‖²)(1 − c‖B‖²))")],
          ["= ", fraction("2", number(root, 4)), " arsinh ", fraction([number(root, 4), " × ", number(gap, 4)], rooms), " = ", result],
        )
      : formula(["d = 2‖A − B‖ = 2 × ", number(gap, 4), " = ", result]),
    element("p", "Each step is ", number(length / STEPS, 3), " long. On the screen the longest is ", number(Math.max(...drawn) / Math.min(...drawn) || 1, 1), " times the shortest."),
    element("h4", "The angles"),
    formula([number(angles[0], digits), "° + ", number(angles[1], digits), "° + ", number(angles[2], digits), "° = ", tinted("blue", `${fixed(sum, digits)}°`)]),
    c
      ? formula(["area = ", fraction("π − sum in radians", "c"), " = ", fraction(number(lack, digits + 2), number(c)), " = ", number(lack / c)])
      : element("p", "The plane is flat: the rim has gone to infinity, and the angles add up to 180°."),
  ];
}
