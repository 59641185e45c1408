// Formulas with live numbers in them, and the frame of a lesson: a picture beside a panel.

import { element, fill, fixed } from "../dom.js";
import { within } from "../geometry.js";

export const fraction = (above, below) => element("span.fraction", element("span", above), element("span", below));
export const sub = (text) => element("sub", text);
export const number = (value, digits = 2) => element("span.live", fixed(value, digits));
export const pair = ([x, y]) => element("span.live", `(${fixed(x)}, ${fixed(y)})`);
export const tinted = (colour, ...content) => element(`b.${colour}`, content);

// Each row is one line: the formula in symbols, then with its numbers.
export const formula = (...rows) => element("div.formula", rows.map((row) => element("div", row)));

// Lays a lesson out. Returns a function that writes the live part of the panel, below its `controls`.
export function lessonFrame(root, { toolbar, picture, controls, note }) {
  const live = element("div.numbers");
  const panel = element("aside.panel", controls, live);
  fill(root, toolbar && element("div.toolbar", toolbar), element("div.split.lesson", picture, panel), note && element("p.note", note));
  return (...content) => fill(live, content);
}

// A handle for each entry of `points`. None can be dragged so near the rim that it is lost.
export function handlesOf(points) {
  return Object.keys(points).map((name) => ({ point: points[name], moveTo: (point) => (points[name] = within(0.96, point)) }));
}
