// The tree of a map. All sizes are lengths in the hyperbolic plane, so whatever is moved to the middle grows.

import { add, dot, norm, polar, subtract, times } from "../geometry.js";
import { move } from "../motion.js";
import { drawLegend } from "../viewer/colouring.js";
import { drawNames } from "./names.js";

const RAY = Array.from({ length: 30 }, (_, step) => (step < 29 ? Math.tanh(step / 5) : 1));
const CLOSED = 8; // Pixels of radius. A smaller circle is drawn without its documents.
const SPECK = 1.5;
const AIMABLE = 2.2;
const MOST_ENLARGED = 600; // Lit documents. With more, a closed circle shows their share by its shade.
const SHADES = 12;

export function drawMap(pen, view) {
  const { camera } = pen;
  pen.unit = Math.min(pen.unit, Math.sqrt(pen.unit)); // On a large stage, more names are better than larger ones.
  // `scale` is the pixels that a unit of distance takes there.
  const place = (point) => {
    const z = move(camera.motion, point);
    return { z, pixels: camera.pixels(z), scale: (camera.radius * Math.max(1 - dot(z, z), 0)) / 2 };
  };
  const frame = { ...pen, pen, view, place, years: view.byYear && yearColours(view, pen.theme) };
  const nodes = view.nodes.map((node) => ({ node, kind: node.kind, number: node.number, ...place(node.point) }));
  view.drawn = { cards: [], spots: [], circles: [] };

  pen.painter.circles([[...camera.centre, camera.radius]], { fill: pen.theme.ground });
  drawSectors(frame);
  drawBranches(frame, nodes);
  const documents = drawCircles(frame, nodes);
  drawNodes(frame, nodes);
  drawChoices(frame, nodes);
  drawNames(frame, nodes, documents, frame.years ? drawLegend(pen, frame.years) : []);
}

// The few oldest years would use up the scale.
function yearColours({ years }, theme) {
  const [low, high] = [years[Math.floor(years.length / 20)], years.at(-1)];
  const share = (year) => Math.round(SHADES * Math.max((year - low) / Math.max(high - low, 1), 0)) / SHADES;
  const shades = Array.from({ length: SHADES + 1 }, (_, shade) => theme.scale(shade / SHADES));
  return { title: "year", ends: [`≤ ${low}`, String(high)], of: (year) => (year ? shades[Math.round(SHADES * share(year))] : theme.faint) };
}

function medianYear(members, documents) {
  const years = members.map((number) => documents[number].year).filter(Boolean);
  return years.sort((a, b) => a - b)[years.length >> 1];
}

function drawSectors({ painter, camera, theme, view }) {
  const { themes } = view.scene;
  const chosen = [view.selected, view.hovered].filter((choice) => choice?.kind === "theme").map(({ number }) => themes[number].top);
  for (const { angle, spread, colour, number } of view.nodes[0].children) {
    const [first, last] = [angle - spread, angle + spread].map((side) => RAY.map((radius) => move(camera.motion, polar(radius, side))));
    const [from, to] = [first, last].map((ray) => Math.atan2(ray.at(-1)[1], ray.at(-1)[0]));
    const span = spread > 3.14 ? 2 * Math.PI : (to - from + 2 * Math.PI) % (2 * Math.PI);
    const steps = Math.ceil(20 * span * Math.sqrt(camera.zoom));
    const arc = (radius, gap) => Array.from({ length: steps + 1 }, (_, step) => camera.pixels(polar(radius, from + gap + ((span - 2 * gap) * step) / steps)));
    const outline = [...first.map((z) => camera.pixels(z)), ...arc(1, 0), ...last.toReversed().map((z) => camera.pixels(z))];
    painter.paths([outline], { fill: colour, alpha: theme.tint * (chosen.includes(number) ? 1.7 : 1) });
    painter.paths([arc(1 + 4.5 / camera.radius, Math.min(span / 4, 1.5 / camera.radius))], { stroke: colour, width: 4.5 });
  }
}

// A branch has one true width, by its documents, and so tapers towards the rim.
function drawBranches({ painter, view, place, unit }, nodes) {
  const { themes } = view.scene;
  const largest = Math.max(...view.nodes[0].children.map(({ number }) => themes[number].members.length));
  const thin = [];
  for (const { node, scale, pixels } of nodes.slice(1)) {
    const above = nodes[node.parent];
    const reach = Math.max(scale, above.scale);
    if (node.kind === "phrase" && reach < (view.view === "themes" ? 28 : 1.5)) continue;
    const along = reach < 6 ? [above, { pixels, scale }] : node.branch.map(place);
    if (node.kind === "phrase") {
      thin.push({ line: along.map((each) => each.pixels), style: `${node.colour} ${above.kind === "theme" ? "loose" : scale > 40 ? "near" : "far"}` });
      continue;
    }
    const half = 0.006 + 0.02 * Math.sqrt(themes[node.number].members.length / largest);
    const side = (sign) =>
      along.map((here, step) => {
        const [x, y] = subtract(along[Math.min(step + 1, along.length - 1)].pixels, along[Math.max(step - 1, 0)].pixels);
        return add(here.pixels, times((sign * Math.min(Math.max(half * here.scale, 0.35), 6 * unit)) / (norm([x, y]) || 1), [-y, x]));
      });
    painter.paths([[...side(1), ...side(-1).reverse()]], { fill: node.colour, alpha: 0.62 });
  }
  for (const [style, own] of Map.groupBy(thin, (each) => each.style)) {
    const [stroke, manner] = style.split(" ");
    const width = { loose: 0.7, near: 1.5 * unit, far: 1 }[manner]; // Up to a pixel wide, a line is much faster to draw.
    painter.paths(own.map(({ line }) => line), { stroke, width, alpha: manner === "loose" ? 0.35 : 0.9 });
  }
}

// Returns the documents that are drawn large enough to be named.
function drawCircles({ painter, camera, theme, view, place, years, unit }, nodes) {
  const { documents, themes } = view.scene;
  const { lit, drawn } = view;
  const enlarged = lit?.size <= MOST_ENLARGED;
  const dots = [];
  for (const spot of nodes.filter(({ node }) => node.radius)) {
    const { node, z } = spot;
    const t = Math.tanh(node.radius / 2);
    const shrink = 1 / (1 - t * t * dot(z, z));
    const [x, y, radius] = (spot.circle = [...camera.pixels(times((1 - t * t) * shrink, z)), camera.radius * t * (1 - dot(z, z)) * shrink]);
    if (x < -radius || y < -radius || x > camera.width + radius || y > camera.height + radius) continue;
    const { members } = themes[node.number];
    const closed = radius < CLOSED;
    drawn.circles.push(spot);
    const share = !lit ? 1 : enlarged ? 0.1 : members.filter((number) => lit.has(number)).length / members.length;
    const fill = closed && years ? years.of(medianYear(members, documents)) : node.colour;
    if (closed) painter.circles([[x, y, Math.max(radius, 0.6)]], { fill, alpha: 0.15 + 0.6 * share });
    else painter.circles([spot.circle], { fill: theme.ground, stroke: node.colour, width: Math.min(0.5 + radius / 60, 1.6) });
    const size = Math.min(0.62 * Math.sqrt((Math.cosh(node.radius) - 1) * 2 / (members.length + 2)), 0.1);
    if (closed && !enlarged) continue;
    members.forEach((number, rank) => {
      const on = lit?.has(number);
      if (closed && !on) return;
      const { point, stray, year } = documents[number];
      const { pixels, scale } = place(point);
      const circle = [pixels[0], pixels[1], Math.min(Math.max(size * scale, on && enlarged ? AIMABLE : 0.5), 9 * unit)];
      const manner = lit && !on ? "dim" : stray && circle[2] > SPECK ? "hollow" : "full";
      dots.push({ kind: "document", number, rank, circle, pixels, scale, manner, colour: years ? years.of(year) : node.colour });
    });
  }
  for (const own of Map.groupBy(dots, ({ manner, colour, circle }) => manner + colour + (circle[2] < SPECK)).values()) {
    const { manner, colour, circle } = own[0];
    const style = manner === "hollow" ? { stroke: colour, width: 1.3 } : { fill: colour, alpha: manner === "dim" ? 0.2 : 1 };
    painter[circle[2] < SPECK && style.fill ? "specks" : "circles"](own.map((each) => each.circle), style);
  }
  const added = dots.filter(({ number, circle, manner }) => documents[number].isNew && manner !== "dim" && circle[2] > SPECK);
  if (added.length) painter.circles(added.map(({ circle }) => circle), { stroke: theme.ink, width: 1.2 });
  const large = dots.filter(({ circle, manner }) => circle[2] >= AIMABLE && (manner !== "dim" || circle[2] > 2 * AIMABLE));
  drawn.spots = large;
  return large.filter(({ manner }) => manner !== "dim");
}

function drawNodes({ painter, theme, view, years, unit }, nodes) {
  const { documentsOf, scene, lit, phraseMatches } = view;
  const vocabulary = view.view === "vocabulary";
  const searching = view.selected.kind === "theme" && phraseMatches;
  for (const spot of nodes) {
    const { node, pixels, scale, number } = spot;
    if (node.radius || (node.kind === "phrase" && !vocabulary && scale < 12)) continue;
    if (node.kind === "theme") {
      spot.circle = [...pixels, Math.min(Math.max((number ? 0.05 : 0.045) * scale, 1), 9 * unit)];
      painter.circles([spot.circle], { fill: number ? node.colour : theme.ink, stroke: theme.ground, width: scale > 30 ? 2 : 0.1 });
    } else {
      const own = documentsOf[number];
      const size = vocabulary ? (0.1 + 0.06 * Math.min(view.mostMentions / 50, 1)) * Math.sqrt(own.length / view.mostMentions) : 0.03;
      const dated = years && own.map((document) => scene.documents[document].year).filter(Boolean);
      spot.dim = searching ? !searching.has(number) : Boolean(lit) && !own.some((document) => lit.has(document));
      spot.circle = [...pixels, Math.min(Math.max(size * scale, 1.1), 22 * unit)];
      const fill = years ? years.of(dated.reduce((a, b) => a + b, 0) / dated.length) : node.colour;
      const [x, y, r] = [...pixels, 1.3 * spot.circle[2]];
      if (vocabulary) painter.circles([spot.circle], { fill, alpha: spot.dim ? 0.2 : 0.92 });
      else painter.paths([[[x - r, y], [x, y - r], [x + r, y], [x, y + r]]], { fill, alpha: spot.dim ? 0.2 : 0.8 });
    }
    view.drawn.spots.push(spot);
  }
}

// Rings around what is selected and pointed at, and lines from a document to those most like it.
function drawChoices({ pen, painter, theme, view, place, unit }, nodes) {
  const { documents } = view.scene;
  for (const choice of [view.hovered, view.selected].filter(Boolean)) {
    const { kind, number } = choice;
    const style = { stroke: theme.ink, width: choice === view.selected ? 2.2 : 1.3 };
    if (kind === "document" && view.view === "themes") {
      const { point, near } = documents[number];
      const size = view.drawn.spots.find((spot) => spot.kind === kind && spot.number === number)?.circle[2] ?? 2;
      if (choice === view.selected) pen.arcs(near.map((other) => [point, documents[other].point]), { stroke: theme.ink, alpha: 0.5, dash: [3, 3] }, { steps: 24 });
      painter.circles([[...place(point).pixels, size + 3 * unit]], style);
    }
    for (const { circle, node } of nodes.filter((spot) => spot.circle && spot.kind === kind && spot.number === number && spot.node.parent >= 0)) {
      painter.circles([[circle[0], circle[1], circle[2] + (node.radius ? 0 : 3 * unit)]], node.radius ? { stroke: node.colour, width: 3 } : style);
    }
  }
}
