// The picture alone, for the Extract page.

import { element, fill, fixed } from "../dom.js";
import { recallSentence } from "./honesty.js";
import { View } from "./view.js";

const MOST_LABELS = 15;

export function build(root, picture) {
  const view = new View(picture, MOST_LABELS);
  const { scene } = view;
  const note = element("p.note");
  view.onChange = () => {
    const mark = view.selected && scene.marks[view.selected];
    if (mark) fill(note, element("b", mark.text), `: distance ${fixed(mark.distance)} from the document, score ${fixed(mark.score)}.`);
    else fill(note, "Drag it. Distances to the document are exact; angles come from meaning. ", scene.fidelity && recallSentence(scene));
  };
  view.onChange();
  fill(root, element("div.small", view.stage.element), note);
}
