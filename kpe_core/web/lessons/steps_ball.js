// Lesson 5, the steps in the ball: the exponential map, the midpoint, and the ranking.

import { clipped, element, fixed, percent, slider, table } from "../dom.js";
import { ORIGIN, expmap0, logmap0, lorentzFactor, norm, subtract, times } from "../geometry.js";
import { Labels, labelAt } from "../labels.js";
import { drawRings } from "../rings.js";
import { Stage } from "../stage.js";
import { byScore } from "../viewer/colouring.js";
import { View } from "../viewer/view.js";
import { formula, fraction, number, printed, sub, tinted } from "./formula.js";

const RIM = 0.99;
const LISTED = 10;

// The words, the best phrases and the document, around the ball's own origin. A click chooses the nearest word.
function ballStage({ words, ball, architecture }, state, placed, draw) {
  const labels = new Labels();
  const stage = new Stage({
    name: "The words in the ball",
    draw(pen) {
      pen.disk();
      const taken = drawRings(pen, ORIGIN, 4 / Math.sqrt(architecture.curvature), architecture.curvature);
      const chosen = placed(ball.points[state.word]);
      const named = draw(pen);
      pen.arcs([[ORIGIN, chosen]], { stroke: pen.theme.orange, width: 2 });
      pen.dot(chosen, pen.theme.orange, 6);
      labels.draw(pen, [labelAt(pen, chosen, clipped(words[state.word], 30), { key: "chosen", fill: pen.theme.orange, weight: 600 }), ...named], { taken });
    },
    onClick(pixels) {
      const gaps = words.map((_, word) => norm(subtract(stage.camera.at(placed(ball.points[word])), pixels)));
      state.choose(gaps.indexOf(Math.min(...gaps)));
    },
  });
  return () => (stage.redraw(), stage.element);
}

const aroundOrigin = ({ ball, architecture }) => ({
  ...ball,
  exact: `Each point's distance from the origin of the model's ball, which has ${architecture.rank} dimensions.`,
  inexact: "The angles are only fitted, so the midpoint need not look as if it were in the middle.",
});

export function intoBall(data, state) {
  const { words, phrases, ball, architecture } = data;
  let stretch = 1;
  const placed = (point) => expmap0(times(stretch, logmap0(point)));
  const root = printed(Math.sqrt(architecture.curvature), 3);
  return {
    honesty: aroundOrigin(data),
    note: "Blue dots are words; green ones are the best phrases. Click a word. At 1.0 this is the model.",
    controls: slider("Stretch the vectors", { min: 0, max: 8, step: 0.1, value: 1, format: (value) => `× ${fixed(value, 1)}` }, (value) => ((stretch = value), state.refresh())),
    picture: ballStage(data, state, placed, (pen) => {
      const own = ball.points.slice(words.length, -1).map(placed);
      pen.dots(ball.points.slice(0, words.length).map(placed), 3.2, { fill: pen.theme.blue, alpha: 0.7 });
      for (const point of own) pen.dot(point, pen.theme.green);
      return own.map((point, rank) => labelAt(pen, point, clipped(phrases[rank], 36), { size: 13, radius: 5 }));
    }),
    numbers() {
      const length = printed((stretch * norm(logmap0(ball.points[state.word]))) / root, 3);
      const others = ball.points.slice(0, -1);
      return [
        element("p", "Words and phrases are still flat vectors. The exponential map keeps each one's direction, and bends its length into the ball (Eq. 14–15).", architecture.scaled && ` The model first multiplies them by 2 / √${architecture.rank}, to keep them off the rim.`),
        formula(
          ["x = exp", sub("0"), "(v) = tanh(√c ‖v‖) ", fraction("v", "√c ‖v‖")],
          ["√c ‖", tinted("orange", words[state.word]), "‖ = tanh(", number(root, 3), " × ", number(length, 3), ") = ", number(Math.tanh(root * length), 3)],
        ),
        element("p", element("b.live", percent(others.filter((point) => norm(placed(point)) > RIM).length / others.length)), ` of these points are on the rim, beyond ${RIM}.`),
      ];
    },
  };
}

export function midpoint(data, state) {
  const { words, ball } = data;
  const weights = words.map((_, word) => lorentzFactor(ball.points[word]));
  const total = weights.reduce((a, b) => a + b);
  const heaviest = [...words.keys()].sort((a, b) => weights[b] - weights[a]).slice(0, 6);
  return {
    honesty: aroundOrigin(data),
    note: "The area of a word's dot is its weight. Click a word.",
    picture: ballStage(data, state, (point) => point, (pen) => {
      const radius = (word) => 10 * Math.sqrt(weights[word] / weights[heaviest[0]]);
      words.forEach((_, word) => pen.dots([ball.points[word]], radius(word), { fill: pen.theme.blue, alpha: 0.45 }));
      pen.star(ball.points.at(-1), 13);
      const named = heaviest.filter((word) => word !== state.word).map((word) => labelAt(pen, ball.points[word], clipped(words[word], 30), { key: word, size: 13 }));
      return [labelAt(pen, ball.points.at(-1), "document", { weight: 600, radius: 11 }), ...named];
    }),
    numbers: () => [
      element("p", `The document is the Einstein midpoint of all its ${words.length} words (Eq. 16). The farther out the model puts a word, the more it counts.`),
      formula(
        ["document", sub("K"), " = ", fraction("Σ γ k", "Σ γ")],
        ["share of ", tinted("orange", words[state.word]), " = ", fraction(number(weights[state.word]), number(total, 1)), " = ", number((100 * printed(weights[state.word])) / printed(total, 1)), "%"],
      ),
      table(heaviest.map((word) => [words[word], fixed(weights[word])]), ["heaviest words", "γ"]),
      element("p.soft", "Punctuation marks count as words, and a full stop may be the heaviest. Heavy does not mean important: training only asks that the midpoint lands near the keyphrases, and the model may use any word to put it there."),
    ],
  };
}

export function ranking({ scene, architecture }, state) {
  const view = new View(scene, LISTED);
  const { marks } = view.scene;
  const trained = architecture.relevance;
  const scale = Math.sqrt(architecture.rank);
  const linear = marks.map(({ terms }) => (terms && trained < 1 ? terms["linear term"] / (1 - trained) : 0));
  const listed = marks.filter((mark) => mark.rank);
  let weight = trained;
  function reweigh(value) {
    weight = value;
    marks.forEach((mark, index) => (mark.score = (-weight * mark.distance ** 2) / scale + (1 - weight) * linear[index]));
    listed.sort((a, b) => b.score - a.score).forEach((mark, place) => (mark.rank = place + 1));
    view.change({ colouring: byScore(marks) });
  }
  reweigh(trained); // The marks come with the second stage in their scores.
  view.onChange = () => state.refresh();
  return {
    honesty: view.scene,
    wordless: true,
    note: `The document has been moved to the centre, which changes no distance. The model was trained with λ = ${trained}; the slider reorders its best ${listed.length} phrases. Click a phrase.`,
    controls: trained < 1 && slider("Weight λ", { min: 0, max: 1, step: 0.01, value: trained, format: fixed }, reweigh),
    picture: () => (view.stage.redraw(), view.stage.element),
    numbers() {
      const index = view.selected || marks.indexOf(listed[0]);
      const mark = marks[index];
      const [distance, root, own] = printed([mark.distance, scale, linear[index]], 4);
      return [
        element("p", `A phrase's score S has two parts (Eq. 17): its distance d to the document, and a learned number f that depends on its own point alone. λ sets their balance, and is not the scale of lesson 2. The ball has D = ${architecture.rank} dimensions.`),
        formula(
          ["S = −λ ", fraction("d²", "√D"), " + (1 − λ) f"],
          [tinted("orange", mark.text), ":"],
          ["−", number(weight), " ", fraction([number(distance, 4), "²"], number(root, 4)), " + ", number(1 - weight), " × ", number(own, 4), " = ", number((-weight * distance ** 2) / root + (1 - weight) * own, 3)],
        ),
        table(listed.slice(0, LISTED).map((each) => [`${each.rank}. ${each.text}`, fixed(each.distance), fixed(each.score, 3)]), ["", "d", "S"]),
      ];
    },
  };
}
