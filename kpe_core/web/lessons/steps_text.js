// Lesson 5, the steps before the ball: layers are mixed, and n-grams are cut.

import { element, fixed, percent, slider, table } from "../dom.js";
import { formula, number, printedParts, sub, tinted } from "./formula.js";

// The text as a button a word. `dress(button, word)` marks one up.
function wordButtons({ words }, state, dress) {
  const each = (text, word) => {
    const made = Object.assign(element("button", element("span", text)), { type: "button", tabIndex: -1 });
    made.onclick = () => state.choose(word);
    made.classList.toggle("chosen", word === state.word);
    dress(made, word);
    return made;
  };
  return element("div.words", words.map(each));
}

export function mixing(data, state) {
  const { words, layerWeights } = data;
  const heaviest = Math.max(...layerWeights.flat());
  const bar = (tag, side, weight) => Object.assign(element(tag), { style: `${side}: ${(100 * weight) / heaviest}%` });
  return {
    note: "Under each word are its layers' weights, the first layer on the left. Click a word.",
    picture: () => wordButtons(data, state, (made, word) => made.append(element("span.bars", layerWeights[word].map((weight) => bar("i", "height", weight))))),
    numbers() {
      const weights = printedParts(layerWeights[state.word], 3);
      const term = (weight, layer) => [layer ? " + " : "", element("span.whole", number(weight, 3), " h", sub(String(layer + 1)))];
      return [
        element("p", `The encoder gives a word one vector in each of its ${weights.length} layers. HyperMatch learns how much of each to take (Eq. 11–12).`, heaviest * weights.length < 1.5 && " This model takes nearly as much of each."),
        formula(["α = softmax(V", sub("a"), " h / √d)"], [tinted("orange", words[state.word]), " = W", sub("a"), " (", weights.map(term), ")"]),
        table(weights.map((weight, layer) => [`layer ${layer + 1}`, element("span.meter", bar("i", "width", weight)), percent(weight)])),
      ];
    },
  };
}

export function ngrams(data, state) {
  const { words, candidates, architecture } = data;
  const known = new Set(candidates.map(String));
  let length = Math.min(2, architecture.longest);
  const inWindow = (word) => word >= state.word && word < state.word + length;
  const controls = slider("Words n", { min: 1, max: architecture.longest, value: length }, (value) => ((length = value), state.refresh()));
  return {
    controls,
    note: "A word is underlined if a candidate of n words starts at it. Click a word.",
    picture: () =>
      wordButtons(data, state, (made, word) => {
        made.classList.toggle("chosen", inWindow(word));
        made.classList.toggle("starts", known.has(`${word},${length}`));
      }),
    numbers() {
      const window = words.slice(state.word, state.word + length);
      const counts = Array.from({ length: architecture.longest }, (_, less) => [`n = ${less + 1}`, fixed(candidates.filter(([, own]) => own === less + 1).length, 0)]);
      return [
        element("p", "For each length there is a convolution, which turns n word vectors into one phrase vector (Eq. 13).", architecture.cues && " This model also adds cues, such as the phrase's count, place and tags."),
        formula(["v = CNN", sub(String(length)), "(", window.map((word, place) => [place ? ", " : "", tinted("orange", word)]), ")"]),
        element("p", known.has(`${state.word},${length}`) ? "This is a candidate." : "This is no candidate. A candidate crosses no punctuation, and neither starts nor ends on a function word."),
        table([...counts, [element("b", "in all"), element("b", String(candidates.length))]], ["length", "candidates"]),
      ];
    },
  };
}
