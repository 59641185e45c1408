// The share of each period's documents that something has, with Wilson's 95% interval, and the verdict on its trend.

import { element, percent } from "../dom.js";

const Z = 1.959964;
const MOST_PERIODS = 14;
const [WIDTH, HEIGHT, LEFT, FLOOR] = [280, 104, 34, 86];

const points = (share) => `${share < 0 ? "−" : "+"}${Math.abs(100 * share).toFixed(Math.abs(share) < 0.1 ? 1 : 0)}`;
export const interval = ({ low, high }) => `${points(low)} to ${points(high)} points`;
export const ARROWS = { 1: "↗", 0: "", "-1": "↘" };

// Whole years, joined from the latest back until each period has its part of the documents.
function periodsOf(years) {
  const [periods, least] = [[], years.length / (1.5 * MOST_PERIODS)];
  for (const year of years.toReversed()) {
    const last = periods.at(-1);
    if (last && (last.from === year || last.total < least)) Object.assign(last, { from: year, total: last.total + 1 });
    else periods.push({ from: year, to: year, total: 1 });
  }
  if (periods.length > 2 && periods.at(-1).total < least) {
    const { from, total } = periods.pop();
    Object.assign(periods.at(-1), { from, total: periods.at(-1).total + total });
  }
  return periods.reverse();
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

function chart(periods, colour, since) {
  const most = Math.min(1, Math.max(...periods.map(({ high }) => high)));
  const step = (WIDTH - LEFT) / periods.length;
  const [x, y] = [(place) => LEFT + (place + 0.5) * step, (share) => FLOOR - ((FLOOR - 8) * share) / most];
  const span = ({ from, to }) => (from === to ? String(from) : `${from}–${to}`);
  const said = periods.map((period) => `${span(period)}: ${period.count} of ${period.total}, ${percent(period.low)} to ${percent(period.high)}`);
  const recent = LEFT + step * periods.findIndex(({ to }) => to >= since);
  return shape(
    "svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: "trend", role: "img", "aria-label": said.join("; ") },
    shape("rect", { x: recent, y: 2, width: WIDTH - recent, height: FLOOR - 2, class: "recent" }),
    shape("path", { d: `M${LEFT} ${FLOOR}H${WIDTH}`, class: "axis" }),
    ...[0, most].map((share) => shape("text", { x: LEFT - 4, y: y(share) + 4, "text-anchor": "end" }, percent(share))),
    shape("text", { x: LEFT, y: HEIGHT - 3 }, span(periods[0])),
    shape("text", { x: WIDTH, y: HEIGHT - 3, "text-anchor": "end" }, span(periods.at(-1))),
    shape("polyline", { points: periods.map(({ share }, place) => `${x(place)},${y(share)}`).join(" "), fill: "none", stroke: colour, "stroke-width": 1.5 }),
    ...periods.map(({ low, high, share }, place) =>
      shape(
        "g", { fill: colour }, shape("title", {}, said[place]),
        shape("rect", { x: x(place) - 3.5, y: y(high), width: 7, height: y(low) - y(high), rx: 3.5, opacity: 0.28 }),
        shape("circle", { cx: x(place), cy: y(share), r: 2.8 }),
      )),
  );
}

export function overTime({ scene, years, keyPhrases }, members, test, colour, kind) {
  if (!scene.trends) return null;
  const { since } = scene.trends;
  const own = members.map((member) => scene.documents[member].year);
  const periods = periodsOf(years).map((period) => {
    const { from, to, total } = period;
    const count = own.filter((year) => from <= year && year <= to).length;
    const [middle, half] = [count + (Z * Z) / 2, Z * Math.sqrt(count * (1 - count / total) + (Z * Z) / 4)];
    return { ...period, count, share: count / total, low: Math.max(middle - half, 0) / (total + Z * Z), high: (middle + half) / (total + Z * Z) };
  });
  const isKey = kind === "phrases" && keyPhrases.has(test?.number); // Those are corrected for their own number.
  const tested = scene.trends[kind].filter(({ number }) => !isKey || keyPhrases.has(number)).length;
  const byChance = test && !test.direction && (test.low > 0 || test.high < 0);
  const heading = byChance ? `Perhaps ${test.low > 0 ? "rising" : "falling"}. ` : { 1: "Rising. ", 0: "No clear change. ", "-1": "Falling. " }[test?.direction];
  const correction = byChance && ` The interval excludes zero, but ${tested} ${kind} were tested, and among so many some do by chance. Corrected for that, p = ${test.p.toFixed(2)}; a trend needs p < 0.05.`;
  const verdict = test
    ? [element("b", heading), `${percent(test.outside)} of the documents before ${since}, ${percent(test.inside)} since (${interval(test)}).`, correction]
    : "Too few documents to tell a trend.";
  return [element("h4", "Share over time", element("span", "95% intervals")), chart(periods, colour, since), element("p.note", verdict)];
}
