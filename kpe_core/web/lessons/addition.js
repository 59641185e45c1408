// Lesson 2: Möbius addition, and the exponential and logarithmic maps.

import { element, segmented } from "../dom.js";
import { ORIGIN, add, conformalFactor, distance, dot, expmap, geodesic, logmap, mobiusAdd, norm, subtract, times, within } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { plain } from "../projections.js";
import { Stage } from "../stage.js";
import { formula, fraction, handlesOf, lessonFrame, number, pair, printed, sub, tinted } from "./formula.js";

const LONGEST_VECTOR = 1.6;
const NAME = { size: 17, weight: 600, radius: 10 };

function sum() {
  const points = { x: [0.58, -0.12], y: [-0.05, 0.62] };
  return {
    handles: () => handlesOf(points),
    draw(pen, labels) {
      const { x, y } = points;
      const { theme, unit } = pen;
      const [xy, yx] = [mobiusAdd(x, y), mobiusAdd(y, x)];
      pen.dots([ORIGIN], (norm(xy) * pen.camera.radius) / unit, { stroke: theme.faint, dash: [3, 5] });
      pen.arcs([[x, xy]], { stroke: theme.orange, width: 2.2 * unit, dash: [7, 6] });
      pen.arcs([[y, yx]], { stroke: theme.blue, width: 2.2 * unit, dash: [7, 6] });
      pen.arcs([[ORIGIN, x]], { stroke: theme.blue, width: 2.6 * unit });
      pen.arcs([[ORIGIN, y]], { stroke: theme.orange, width: 2.6 * unit });
      pen.dot(xy, theme.green, 7);
      pen.dot(yx, theme.pink, 7);
      pen.handle(x, theme.blue);
      pen.handle(y, theme.orange);
      const named = [[x, "x", theme.blue], [y, "y", theme.orange], [xy, "x ⊕ y", theme.green], [yx, "y ⊕ x", theme.pink]];
      labels.draw(pen, named.map(([point, text, fill]) => labelAt(pen, point, text, { ...NAME, fill })));
    },
    numbers() {
      const [x, y] = printed([points.x, points.y]);
      const [xx, yy, both] = [dot(x, x), dot(y, y), dot(x, y)];
      const [ofX, ofY, below] = printed([1 + 2 * both + yy, 1 - xx, 1 + 2 * both + xx * yy], 4);
      const [xy, yx] = [times(1 / below, add(times(ofX, x), times(ofY, y))), mobiusAdd(y, x)];
      return [
        element("h4", "Walk x, then walk y from there"),
        formula(
          [tinted("green", "x ⊕ y"), " = ", fraction("(1 + 2⟨x, y⟩ + ‖y‖²) x + (1 − ‖x‖²) y", "1 + 2⟨x, y⟩ + ‖x‖²‖y‖²")],
          ["= ", fraction([number(ofX, 4), " ", pair(x), " + ", number(ofY, 4), " ", pair(y)], number(below, 4))],
          ["= ", pair(xy)],
        ),
        element("h4", "The other way round"),
        formula([tinted("pink", "y ⊕ x"), " = ", pair(yx)]),
        element("p", "The two sums are ", number(distance(mobiusAdd(x, y), yx)), " apart, yet both are ", number(distance(ORIGIN, yx)), " from the centre: they differ by a rotation."),
      ];
    },
  };
}

// One state serves both maps: x, and the vector v at x. Only which end can be dragged differs.
function maps() {
  const at = { x: [-0.3, -0.35] };
  let v = [0.95, 0.1];
  const end = () => expmap(at.x, v);
  const part = (dragged) => ({
    handles: () => [
      dragged === "v"
        ? { point: add(at.x, v), moveTo: (tip) => (v = within(LONGEST_VECTOR, subtract(tip, at.x))) }
        : { point: end(), moveTo: (y) => (v = logmap(at.x, within(0.96, y))) },
      {
        point: at.x,
        moveTo(point) {
          const y = within(0.96, end());
          at.x = within(0.9, point);
          if (dragged === "y") v = logmap(at.x, y);
        },
      },
    ],
    draw(pen, labels) {
      const { theme } = pen;
      const [x, y, tip] = [at.x, end(), add(at.x, v)];
      pen.lines([geodesic(x, y, 120)], { stroke: theme.green, width: 2.6 * pen.unit });
      pen.arrow(x, tip, theme.orange);
      for (const share of [0.25, 0.5, 0.75]) {
        const [flat, curved] = [add(x, times(share, v)), expmap(x, times(share, v))];
        pen.lines([[flat, curved]], { stroke: theme.faint, dash: [2, 4] });
        pen.dot(flat, theme.orange, 3.5);
        pen.dot(curved, theme.green, 3.5);
      }
      pen.handle(x, theme.blue);
      if (dragged === "v") pen.dots([tip], 14, { fill: theme.orange, alpha: 0.25 }), pen.dot(y, theme.green, 6);
      else pen.handle(y, theme.green);
      const texts = dragged === "v" ? ["v", "expₓ(v)"] : ["logₓ(y)", "y"];
      const named = [[x, "x", theme.blue], [tip, texts[0], theme.orange], [y, texts[1], theme.green]];
      labels.draw(pen, named.map(([point, text, fill]) => labelAt(pen, point, text, { ...NAME, fill })));
    },
    numbers: () => (dragged === "v" ? exponential : logarithm)(printed(at.x), printed(v), printed(end())),
  });
  return [part("v"), part("y")];
}

const scaleAt = (x) => formula(["λ", sub("x"), " = ", fraction("2", "1 − ‖x‖²"), " = ", number(conformalFactor(x), 3)]);

function exponential(x, v) {
  const scale = printed(conformalFactor(x), 3);
  const [length, way] = [printed(Math.tanh((scale * norm(v)) / 2), 4), printed(times(1 / (norm(v) || 1), v), 3)];
  return [
    element("h4", "From a flat vector to a point"),
    scaleAt(x),
    formula(
      [tinted("green", "exp", sub("x"), "(v)"), " = x ⊕ tanh(", fraction(["λ", sub("x"), "‖v‖"], "2"), ") ", fraction("v", "‖v‖")],
      ["= ", pair(x), " ⊕ ", number(length, 4), " ", pair(way, 3)],
      ["= ", pair(mobiusAdd(x, times(length, way)))],
    ),
    element("p", "The walk is λ", sub("x"), "‖v‖ = ", number(scale * norm(v)), " long. The arrow may leave the disk; the point never does."),
  ];
}

function logarithm(x, _, y) {
  const u = mobiusAdd(times(-1, x), y);
  const [scale, length, way] = [printed(conformalFactor(x), 3), printed(Math.min(norm(u), 0.9999), 4), printed(times(1 / (norm(u) || 1), u), 3)];
  return [
    element("h4", "From a point back to a flat vector"),
    scaleAt(x),
    formula(
      ["u = (−x) ⊕ y = ", pair(u, 4)],
      [tinted("orange", "log", sub("x"), "(y)"), " = ", fraction("2", ["λ", sub("x")]), " artanh(‖u‖) ", fraction("u", "‖u‖")],
      ["= ", fraction("2", number(scale, 3)), " artanh(", number(length, 4), ") ", pair(way, 3)],
      ["= ", pair(times((2 / scale) * Math.atanh(length), way))],
    ),
    element("p", "The arrow points the way that the geodesic sets out, not at y. Times λ", sub("x"), ", its length is the distance: ", number(2 * Math.atanh(length)), "."),
  ];
}

export function build(root) {
  const parts = [sum(), ...maps()];
  const labels = new Labels();
  let [part] = parts;
  const stage = new Stage({
    name: "Points in the disk. The arrow keys move one, and the space bar chooses the next.",
    handles: () => part.handles(),
    draw(pen) {
      pen.disk({ rim: true });
      pen.tiling(0.3);
      pen.origin();
      part.draw(pen, labels);
      write(part.numbers());
    },
  });
  stage.camera.projection = plain(1);
  const toolbar = segmented("Operation", ["Möbius addition", "Exponential map", "Logarithmic map"], (index) => {
    part = parts[index];
    labels.forget();
    stage.redraw();
  });
  const note = "Drag the points with a halo. Every tile has the same size and shape. Everything here is exact, with c = 1.";
  const write = lessonFrame(root, { toolbar, picture: stage.element, note });
}
