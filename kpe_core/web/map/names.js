// Names what has room in a map: themes on cards, then phrases and documents beside their dots.

import { clipped } from "../dom.js";
import { add } from "../geometry.js";
import { boxAround, overlap } from "../labels.js";

const MOST_TITLES = 12;
const MOST_PHRASES = 80;
const MOST_CIRCLES = 40;
const INSCRIBED = 0.77; // Labels keep clear of a square, and start 1.3 times its half side from its middle.

export function drawNames(frame, nodes, documents, taken) {
  const { pen, theme, view, unit } = frame;
  const { scene, selected, hovered } = view;
  const is = (choice, { kind, number }) => choice?.kind === kind && choice.number === number;
  const label = ({ kind, number, circle, node }, text, size, style, reach) => ({
    key: `${kind} ${number} ${node?.parent}`, choice: { kind, number }, text, pixels: circle, radius: circle[2], style: pen.type(size, { halo: theme.ground, ...style }), reach,
  });
  const cards = placeCards(frame, nodes, taken);

  const vocabulary = view.view === "vocabulary";
  const crowded = Math.min(72, 0.5 * nodes.length) * unit; // A small map has room for phrases from the start.
  const weight = ({ number }) => Math.sqrt(view.documentsOf[number].length / view.mostMentions);
  const claim = (spot) => (is(selected, spot) ? Infinity : spot.dim ? 0 : vocabulary ? (spot.scale + 6) * (0.12 + weight(spot)) * (view.lit ? 3 : 1) : spot.scale - crowded);
  const phrases = nodes.filter((spot) => spot.kind === "phrase" && spot.circle && claim(spot) > (vocabulary ? 6 : 0));
  const phraseLabels = phrases.sort((a, b) => claim(b) - claim(a)).slice(0, MOST_PHRASES).map((spot) => {
    const size = vocabulary ? 10 + Math.min(Math.round(claim(spot) / 24), 3) : 11; // Few sizes, since a browser caches letters by size.
    const style = { weight: is(selected, spot) || (vocabulary && spot.node.children.length) ? 600 : 400 };
    return label(spot, clipped(scene.phrases[spot.number][0], 34), size, style, 14);
  });

  // A circle that is too small for a card still says its first phrase.
  const circles = view.drawn.circles.filter(({ circle }) => circle[2] > 10 * unit).sort((a, b) => b.circle[2] - a.circle[2]);
  const circleLabels = circles.filter((spot) => !cards.some(({ choice }) => is(choice, spot))).slice(0, MOST_CIRCLES).map((spot) => ({
    ...label(spot, clipped(scene.themes[spot.number].name.split(", ")[0], 24), 10.5, { fill: theme.soft }, 3),
    radius: INSCRIBED * spot.circle[2],
  }));

  // The typical documents of the roomiest circles come first. A title covers no dot, so most wait for a zoom.
  const few = view.lit?.size < 30;
  const roomy = documents.filter(({ scale }) => scale > (few ? 40 : 150) * unit);
  const titles = roomy.sort((a, b) => b.scale / (6 + b.rank) - a.scale / (6 + a.rank)).slice(0, MOST_TITLES * pen.camera.zoom);
  const titleLabels = titles.map((spot) => label(spot, clipped(scene.documents[spot.number].name, 28), 10, { fill: theme.soft }, 14));

  const dots = few ? [] : documents.filter(({ circle }) => circle[2] > 4).map(({ circle }) => boxAround(circle, circle[2]));
  view.labels.draw(pen, [...phraseLabels, ...circleLabels, ...titleLabels], { taken: [...taken, ...cards.map(({ box }) => box), ...dots] });
  cards.forEach((card) => drawCard(frame, card));
  view.drawn.cards = cards;

  const pointed = hovered ?? (selected.kind === "document" ? selected : null);
  const point = pointed && view.pointOf(pointed);
  if (point && (pointed.kind === "document" || ![...cards, ...view.labels.placed].some(({ choice }) => is(choice, pointed)))) {
    const text = { document: () => scene.documents[pointed.number].name, phrase: () => scene.phrases[pointed.number][0], theme: () => scene.themes[pointed.number].name }[pointed.kind]();
    const spot = [...view.drawn.spots, ...view.drawn.circles].find((each) => is(pointed, each));
    const [x, y, radius = 3] = spot?.circle ?? frame.place(point).pixels;
    const tip = measured(frame, wrapped(text, 44).slice(0, 3), 11.5, 400);
    const middle = [Math.min(Math.max(x, tip.half[0] + 2), pen.camera.width - tip.half[0] - 2), y + (y > 90 ? -1 : 1) * (radius + 7 * unit + tip.half[1])];
    drawCard(frame, { ...tip, middle, box: boxAround(middle, ...tip.half), colour: theme.soft });
  }
}

function wrapped(text, width) {
  const lines = [""];
  for (const word of text.split(" ")) {
    if (lines.at(-1) && lines.at(-1).length + word.length >= width) lines.push("");
    lines.push(`${lines.pop()} ${word}`.trim());
  }
  return lines.map((line) => clipped(line, width));
}

function measured({ pen, painter, unit }, heading, size, weight, note) {
  const lines = note ? [...heading, note] : heading;
  const styles = lines.map((_, row) => (row < heading.length ? pen.type(size, { weight, halo: undefined }) : pen.type(0.86 * size, { fill: pen.theme.soft, halo: undefined })));
  const width = Math.max(...lines.map((line, row) => painter.measure(line, styles[row])));
  return { lines, styles, half: [width / 2 + 6 * unit, (1.14 * size * unit * lines.length) / 2 + 3 * unit] };
}

// Each card takes the first free place on its theme's branch or beside its circle. Failing that, it says less.
function placeCards(frame, nodes, taken) {
  const { camera, view, place, unit } = frame;
  const { themes } = view.scene;
  const share = (number) => themes[number].members.length / themes[0].members.length;
  const claim = ({ node, scale, circle }) => (node.parent === 0 ? 1000 + scale * share(node.number) ** 0.3 : node.radius ? circle[2] - 52 * unit : scale - 60);
  const wanted = nodes.filter((spot) => spot.kind === "theme" && spot.number && spot.circle && claim(spot) > 0 && (spot.scale > 22 || spot.circle[2] > 12));
  const rank = (spot) => (spot.node.parent === 0 && spot.scale < 30 ? spot.scale / 100 : claim(spot));
  const vocabulary = view.view === "vocabulary";
  const kept = vocabulary ? view.drawn.spots.filter(({ kind }) => kind === "phrase") : view.drawn.circles;
  const circles = kept.map(({ circle }) => circle).filter((circle) => circle[2] > (vocabulary ? 3 : 12));
  const covers = ({ left, right, top, bottom }, [x, y, radius]) => Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom)) < 0.9 * radius;
  const boxes = [...taken, boxAround(nodes[0].pixels, 10)];
  const cards = [];
  for (const spot of wanted.sort((a, b) => rank(b) - rank(a))) {
    const { node, number, circle } = spot;
    const top = node.parent === 0;
    const { name, members } = themes[number];
    const [first, ...others] = name.split(", ");
    const lit = view.lit && members.filter((member) => view.lit.has(member)).length;
    const size = top && !vocabulary ? 10 + Math.min(Math.round(spot.scale / 55), 2.5) : vocabulary ? 10 : 11.5;
    const notes = view.lit ? [`${lit} of ${members.length}`] : others.length && !vocabulary && spot.scale > 60 ? [clipped(others[0], 24), null] : [null];
    const along = [12, 11, 10, 9, 8, 7, 6, 5].map((step) => place(node.branch[step]).pixels);
    const beyond = node.radius ? [] : [1.15, 1.3].map((factor) => add(along[0], [0, 1].map((axis) => (factor - 1) * (along[0][axis] - nodes[node.parent].pixels[axis]))));
    const free = (box, strict) =>
      box.left > 0 && box.top > 0 && box.right < camera.width && box.bottom < camera.height &&
      !boxes.some((other) => overlap(box, other)) && !(strict && circles.some((own) => covers(box, own)));
    const tries = (vocabulary ? [true] : [true, false]).flatMap((strict) => notes.map((note) => [strict, note]));
    for (const [strict, note] of tries) {
      const card = measured(frame, wrapped(first, top ? 17 : 24).slice(0, 2), size, 600, note);
      const beside = node.radius ? [-1, 1].map((side) => [circle[0], circle[1] + side * (circle[2] + 0.6 * card.half[1])]) : [];
      const places = top && (strict || !node.radius) ? [along[0], ...beyond.slice(0, 1), ...along.slice(1, 3), ...beyond.slice(1), ...along.slice(3), ...beside] : [...beside, ...along];
      const middle = places.find((there) => free(boxAround(there, ...card.half), strict));
      if (!middle) continue;
      cards.push({ ...card, middle, box: boxAround(middle, ...card.half), colour: node.colour, choice: { kind: "theme", number }, faint: lit === 0, bold: top });
      boxes.push(boxAround(middle, card.half[0] + 2, card.half[1] + 2));
      break;
    }
  }
  return cards;
}

function drawCard({ painter, theme, unit }, { box, middle, lines, styles, colour, faint, bold }) {
  painter.card(box, 7 * unit, { fill: theme.ground, stroke: colour, width: bold ? 1.6 : 1, alpha: faint ? 0.55 : 0.96 });
  const line = 1.14 * styles[0].size;
  lines.forEach((text, row) => painter.text(text, [middle[0], middle[1] + line * (row - (lines.length - 1) / 2) + 0.5], { ...styles[row], alpha: faint ? 0.4 : 1 }));
}
