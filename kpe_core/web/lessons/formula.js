// Formulas with live numbers in them, and the frame of a lesson: a picture beside a panel.

import { element, fill, fixed } from "../dom.js";
import { within } from "../geometry.js";

export const fraction = (above, below) => element("span.fraction", element("span", above), element("span", below));
export const sub = (text) => element("sub", text);
export const number = (value, digits = 2) => element("span.live", fixed(value, digits));
export const pair = ([x, y], digits = 2) => element("span.live", `(${fixed(x, digits)}, ${fixed(y, digits)})`);
export const tinted = (colour, ...content) => element(`b.${colour}`, content);

// A worked line goes on from the figures that it prints, so that it can be checked by hand.
export const printed = (value, digits = 2) => (Array.isArray(value) ? value.map((each) => printed(each, digits)) : Number(value.toFixed(digits)));

// Parts that are rounded so that they still add up to their rounded total.
export function printedParts(parts, digits) {
  const totals = parts.map((_, last) => printed(parts.slice(0, last + 1).reduce((a, b) => a + b), digits));
  return totals.map((total, index) => printed(total - (totals[index - 1] ?? 0), digits));
}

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
