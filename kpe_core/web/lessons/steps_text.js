// Lesson 5, the steps outside the ball: layers are mixed, candidates are cut, and the second stage rescores them.

import { element, fixed, percent, segmented, slider, table } from "../dom.js";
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
  const { words, layerWeights, architecture } = data;
  const heaviest = Math.max(...layerWeights.flat());
  const bar = (tag, side, weight) => Object.assign(element(tag), { style: `${side}: ${(100 * weight) / heaviest}%` });
  return {
    note: "Under each word are its layers' shares, the first layer on the left. Click a word.",
    picture: () => wordButtons(data, state, (made, word) => made.append(element("span.bars", layerWeights[word].map((weight) => bar("i", "height", weight))))),
    numbers() {
      const weights = printedParts(layerWeights[state.word], 3);
      const term = (weight, layer) => [layer ? " + " : "", element("span.whole", number(weight, 3), " h", sub(String(layer + 1)))];
      return [
        element("p", `The encoder gives a word one vector h in each of its ${weights.length} layers. A softmax decides each layer's share α (Eq. 11–12).`, heaviest * weights.length < 1.5 && " This model takes nearly as much of each."),
        formula([`α = softmax(⟨V, h⟩ / √width${architecture.last_layer_lead ? " + b" : ""})`], [tinted("orange", words[state.word]), " = W (", weights.map(term), ")"]),
        element("p.soft", "The width is the number of coordinates of h. The vector V and the matrix W are learned.", architecture.last_layer_lead > 0 && " So is b, a number for each layer, which starts out favouring the last one.", architecture.scaled && " Each h is first brought to a standard size."),
        table(weights.map((weight, layer) => [`layer ${layer + 1}`, element("span.meter", bar("i", "width", weight)), percent(weight)])),
      ];
    },
  };
}

const byEdges = (window) => ["A ", tinted("orange", window[0]), " + B ", tinted("orange", window.at(-1)), " + C mean(", tinted("orange", window.join(", ")), ")"];
const byPlaces = (window) => window.map((word, place) => [place ? " + " : "", "W", sub(String(place + 1)), " ", tinted("orange", word)]);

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
        element("p", `A candidate has up to ${architecture.longest} words. Learned matrices turn the vectors of its words into one vector v (Eq. 13).`, architecture.edges && " The paper has other matrices for each length. This model has three for all lengths: A for the first word, B for the last, and C for their mean."),
        formula(["v = ", architecture.edges ? byEdges(window) : byPlaces(window), architecture.cues && " + cues"]),
        architecture.relu && element("p.soft", "Negative coordinates of v are then set to 0."),
        element("p", known.has(`${state.word},${length}`) ? "This is a candidate." : "This is no candidate. Most runs that cross punctuation, or that start or end on a word such as “the” or “of”, are left out."),
        table([...counts, [element("b", "in all"), element("b", String(candidates.length))]], ["length", "candidates"]),
      ];
    },
  };
}

export function secondStage({ lists, termMeanings }, state) {
  const styles = Object.keys(lists);
  let [style] = styles;
  const addedTerms = () => Object.keys(termMeanings).filter((name) => lists[style].some(({ added }) => added[name]));
  function row({ text, first, added }, place) {
    const parts = printedParts([first, ...addedTerms().map((name) => added[name] ?? 0)], 3);
    return [`${place + 1}. ${text}`, ...[...parts, parts.reduce((a, b) => a + b)].map((part) => fixed(part, 3))];
  }
  return {
    wordless: true,
    controls: styles.length > 1 && segmented("Style", styles, (index) => ((style = styles[index]), state.refresh())),
    note: "This is the list that the Extract page shows. A candidate that only repeats a better one is passed over.",
    picture: () => element("div.list", table(lists[style].map(row), ["", "S", ...addedTerms().map((name) => `+ ${name}`), "= score"])),
    numbers: () => [
      element("p", "The second stage adds to the score S of step 5, from cues of the whole document."),
      styles.length > 1 && element("p", "It has two styles. Keywords are what an author would choose, broad words included. Terms are whole and specific, as in a book's index."),
      addedTerms().map((name) => element("p", element("b", `${name}: `), termMeanings[name])),
      !addedTerms().length && element("p", "It adds nothing to these phrases."),
    ],
  };
}
