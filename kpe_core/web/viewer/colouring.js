// What colour each mark has, and the legend that says so. A colouring is { colour(index, theme), title, ends | names }.

import { clipped, fixed } from "../dom.js";

const SHADES = 32;
const MOST_CATEGORIES = 8;
const MOST_NAMED = 10;

function ramp(title, values, low, high, ends) {
  const share = (value) => (high > low ? Math.round((SHADES * Math.max(value - low, 0)) / (high - low)) / SHADES : 1);
  const colour = (index, theme) => (Number.isFinite(values[index]) ? theme.scale(share(values[index])) : theme.faint);
  return { title, colour, ends };
}

// Sub-phrases can score far below any keyphrase, so the scale ends at the last keyphrase, or at the median.
export function byScore(marks) {
  const listed = marks.filter((mark) => mark.rank).map((mark) => mark.score);
  if (!listed.length) return { colour: (_, theme) => theme.faint };
  const scores = marks.slice(1).map((mark) => mark.score).sort((a, b) => a - b);
  const [low, high] = [Math.min(...listed, scores[scores.length >> 1]), scores.at(-1)];
  return ramp("score", marks.map((mark) => mark.score), low, high, [`≤ ${fixed(low)}`, fixed(high)]);
}

export const columnNames = (marks) => [...new Set(marks.flatMap((mark) => Object.keys(mark.columns ?? {})))];
const valuesOf = (marks, name) => marks.map(({ columns = {} }) => (Object.hasOwn(columns, name) ? columns[name] : ""));

function commonestFirst(values) {
  const counts = new Map();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
}

// The column to start with: the first that sorts the documents into a few groups.
export function groupingColumn(marks) {
  const documents = marks.filter((mark) => mark.kind === "document");
  return columnNames(marks).find((name) => {
    const groups = commonestFirst(valuesOf(documents, name)).length;
    return groups > 1 && groups <= MOST_CATEGORIES && groups < documents.length;
  });
}

// `palettes` gives the values of some columns their own colours.
export function byColumn(marks, name, palettes = {}) {
  if (name === undefined) return { colour: (index, theme) => (marks[index].kind === "document" ? theme.blue : theme.faint) };
  const values = valuesOf(marks, name);
  const distinct = commonestFirst(values);
  if (Object.hasOwn(palettes, name)) {
    const names = distinct.slice(0, MOST_NAMED);
    const colours = names.map((value) => palettes[name][value]);
    return { title: name, colour: (index, theme) => palettes[name][values[index]] ?? theme.faint, names, colours };
  }
  const numbers = distinct.map(Number);
  if (distinct.length > MOST_CATEGORIES && numbers.every(Number.isFinite)) {
    const [low, high] = [Math.min(...numbers), Math.max(...numbers)];
    return ramp(name, values.map((value) => (value ? Number(value) : NaN)), low, high, [String(low), String(high)]);
  }
  const names = distinct.slice(0, MOST_CATEGORIES);
  const colour = (index, theme) => theme.categories[names.indexOf(values[index])] ?? theme.faint;
  return { title: name, colour, names: distinct.length > names.length ? [...names, "all others"] : names };
}

// Draws in the lower left corner. Returns the boxes that it takes.
export function drawLegend(pen, { title, ends, names, colours = pen.theme.categories }) {
  if (title === undefined) return [];
  const { painter, camera, theme, unit } = pen;
  const style = pen.type(12, { fill: theme.soft, halo: theme.paper, align: "left" });
  const line = 16 * unit;
  const top = camera.height - line * (1.2 + (ends ? 2 : names.length));
  let right = 6 + painter.measure(clipped(title, 22), style);
  painter.text(clipped(title, 22), [4, top + 0.5 * line], { ...style, weight: 600 });
  if (ends) {
    const [width, y] = [3 * unit, top + 1.15 * line];
    for (let shade = 0; shade < SHADES; shade++) {
      const [from, to] = [4 + shade * width, 4.6 + (shade + 1) * width];
      painter.paths([[[from, y], [to, y], [to, y + 8 * unit], [from, y + 8 * unit]]], { fill: theme.scale(shade / (SHADES - 1)) });
    }
    right = Math.max(right, 4 + SHADES * width);
    painter.text(ends[0], [4, top + 2.3 * line], style);
    painter.text(ends[1], [4 + SHADES * width, top + 2.3 * line], { ...style, align: "right" });
  }
  names?.forEach((name, row) => {
    const y = top + (row + 1.5) * line;
    painter.circles([[4 + 5 * unit, y, 4.5 * unit]], { fill: colours[row] ?? theme.faint });
    painter.text(clipped(name, 22), [4 + 14 * unit, y], style);
    right = Math.max(right, 4 + 14 * unit + painter.measure(clipped(name, 22), style));
  });
  return [{ left: 0, right, top, bottom: camera.height }];
}
