// Lesson 6: plays the film of a two-dimensional HyperMatch head and its Euclidean twin as they train.

import { button, clipped, element, fill, fixed, percent, segmented, select, slider } from "../dom.js";
import { ORIGIN, add, expmap0, norm, polar, times } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { POINCARE, plain, radial } from "../projections.js";
import { drawRings, ringStep } from "../rings.js";
import { Stage } from "../stage.js";
import { formula, fraction, number, printed, sub, tinted } from "./formula.js";

const FILM_MS = 9000;

export function build(root, data) {
  const { documents, films, curvature, margin } = data;
  const last = films[0].length - 1;
  const state = { document: 0, time: 0, even: false, playing: null };
  const sums = element("div.row.sums");

  // Between two recorded epochs, each arrow from the document to a phrase is interpolated.
  function arrowsOf(film) {
    const epoch = Math.min(Math.floor(state.time), last - 1);
    const [before, after] = [film[epoch], film[epoch + 1]].map(({ arrows }) => arrows[state.document]);
    return before.map((arrow, phrase) => add(times(epoch + 1 - state.time, arrow), times(state.time - epoch, after[phrase])));
  }
  const reachOf = (film) => 1.04 * Math.max(...film.map(({ arrows }) => Math.max(...arrows[state.document].map(norm))));

  const sides = films.map((film, flat) => {
    const [scores, labels] = [element("p.soft"), new Labels()];
    const title = flat ? "Euclidean twin" : `Poincaré disk, c = ${curvature}`;
    const draw = (pen) => drawTwin(pen, labels, documents[state.document], arrowsOf(film), flat ? 0 : curvature, reachOf(film), state.even);
    const stage = new Stage({ name: title, movable: !flat, draw });
    return { film, scores, stage, labels, element: element("div.twin", element("h4", title), scores, stage.element) };
  });

  function show(changes) {
    Object.assign(state, changes);
    timeline.show(state.time);
    fill(play, state.playing ? "Pause" : "Play");
    for (const [flat, { film, scores, stage }] of sides.entries()) {
      const { loss, f1, onRim } = film[Math.round(state.time)];
      const live = (text) => element("b.live", text);
      fill(scores, "loss ", live(fixed(loss, 3)), " · F1@5 ", live(fixed(f1[0], 1)), " on training, ", live(fixed(f1[1], 1)), " held out", !flat && [" · ", live(percent(onRim)), " on the rim"]);
      stage.redraw();
    }
    fill(sums, hardestPair(documents[state.document], arrowsOf(films[0]), margin));
  }

  // Most happens in the first epochs, so the film starts slowly.
  function start() {
    const from = state.time < last ? Math.sqrt(state.time / last) : 0;
    const playing = {};
    show({ playing });
    requestAnimationFrame(function advance(now) {
      if (state.playing !== playing || !root.isConnected) return;
      const share = Math.min(from + (now - (playing.since ??= now)) / FILM_MS, 1);
      show({ time: last * share ** 2, playing: share < 1 ? playing : null });
      if (share === 1) for (const { labels } of sides) labels.forget();
      requestAnimationFrame(advance);
    });
  }

  const play = button("Play", () => (state.playing ? show({ playing: null }) : start()));
  play.classList.add("play");
  const timeline = slider("Epoch", { min: 0, max: last, step: 0.05, value: 0, format: (time) => fixed(time, 0) }, (time) => show({ time, playing: null }));
  const names = documents.map(({ title, heldOut }) => `${heldOut ? "Held out" : "Training"}: ${clipped(title, 60)}`);
  const toolbar = element(
    "div.toolbar",
    play,
    timeline,
    select("Document", names, (document) => (sides.forEach(({ labels }) => labels.forget()), show({ document }))),
    segmented("Model of the disk", [POINCARE.name, radial(1).name], (even) => (sides[0].stage.reset(), show({ even }))),
  );
  const note = `Orange phrases are the document's keyphrases, and grey ones the other candidates. At each whole epoch both pictures are exact: they are the models, moved so that the document is at the centre. F1@5 counts only keyphrases that occur in the text, and is the mean over ${data.training} training and ${data.heldOut} held-out documents that come with the app, whose keyphrases a model chose.`;
  fill(root, toolbar, element("div.twins", sides.map((side) => side.element)), sums, element("p.note", note));
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) show({ time: last });
  else start();
}

function drawTwin(pen, labels, { phrases, gold }, arrows, c, reach, even) {
  const { theme, camera, painter } = pen;
  const points = c ? arrows.map((arrow) => expmap0(times(Math.sqrt(c) / 2, arrow))) : arrows;
  camera.projection = c ? (even ? radial(Math.sqrt(c) * reach) : POINCARE) : plain(reach);
  let taken = [];
  if (c) {
    pen.disk();
    taken = drawRings(pen, ORIGIN, reach, c);
  } else {
    const step = ringStep(reach);
    pen.plane(step);
    for (let ring = 1; ring * step < reach; ring++) {
      painter.circles([[...camera.centre, (camera.radius * ring * step) / reach]], { stroke: theme.grid, alpha: 0.8 });
      painter.text(`${ring > 1 ? "" : "d = "}${Number((ring * step).toPrecision(3))}`, camera.at(polar(ring * step, -Math.PI / 2)), pen.type(11.5, { fill: theme.soft }));
    }
  }
  const keyphrases = [...phrases.keys()].filter((phrase) => gold[phrase]);
  pen.dots(points.filter((_, phrase) => !gold[phrase]), 3, { fill: theme.soft, alpha: 0.55 });
  pen.arcs(keyphrases.map((phrase) => [ORIGIN, points[phrase]]), { stroke: theme.orange, alpha: 0.5, width: 1.3 }, { c: c && 1 });
  for (const phrase of keyphrases) pen.dot(points[phrase], theme.orange, 6);
  pen.star(ORIGIN, 10);
  labels.draw(pen, keyphrases.map((phrase) => labelAt(pen, points[phrase], clipped(phrases[phrase], 30), { size: 14, radius: 6 })), { taken });
}

function hardestPair({ phrases, gold }, arrows, margin) {
  const byDistance = [...phrases.keys()].sort((a, b) => norm(arrows[a]) - norm(arrows[b]));
  const [positive, negative] = [byDistance.findLast((phrase) => gold[phrase]), byDistance.find((phrase) => !gold[phrase])];
  const [far, near] = printed([norm(arrows[positive]), norm(arrows[negative])]);
  const hinge = (...inside) => ["max(0, ", fraction(inside, "√2"), ")"];
  return [
    formula([
      "loss of a pair = ", hinge("δ + d", sub("+"), "² − d", sub("−"), "²"),
      " = ", hinge(number(margin), " + ", number(far), "² − ", number(near), "²"),
      " = ", number(Math.max(0, (margin + far ** 2 - near ** 2) / Math.SQRT2)),
    ]),
    element("p.soft", "for the disk's farthest keyphrase and its nearest other candidate: ", tinted("orange", phrases[positive]), " and ", element("b", phrases[negative])),
  ];
}
