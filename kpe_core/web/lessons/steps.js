// Lesson 5: HyperMatch on one text, a step at a time. A step is { picture(), numbers(), note, controls, honesty }.

import { clipped, element, fill, segmented, slider } from "../dom.js";
import { honesty } from "../viewer/honesty.js";
import { lessonFrame } from "./formula.js";
import { intoBall, midpoint, ranking } from "./steps_ball.js";
import { mixing, ngrams, secondStage } from "./steps_text.js";

const STEPS = { "1 Mix the layers": mixing, "2 Cut candidates": ngrams, "3 Into the ball": intoBall, "4 The midpoint": midpoint, "5 Rank": ranking, "6 Second stage": secondStage };

export function build(root, data) {
  const [frame, picture] = [element("div"), element("div.picture")];
  let step, write;
  const state = {
    word: data.candidates[0][0],
    choose(word) {
      wordSlider.show((state.word = word));
      state.refresh();
    },
    refresh() {
      const shown = step.picture();
      const { scrollTop } = picture;
      if (shown !== picture.firstChild) fill(picture, shown).scrollTop = scrollTop;
      write(step.numbers());
    },
  };
  const format = (word) => clipped(data.words[word], 14);
  const wordSlider = slider("Word", { min: 0, max: data.words.length - 1, value: state.word, format }, state.choose);
  wordSlider.classList.add("word");
  const steps = Object.values(STEPS).map((make) => make(data, state));
  const toolbar = segmented("Step", Object.keys(STEPS), (index) => {
    step = steps[index];
    write = lessonFrame(frame, { picture, controls: [!step.wordless && wordSlider, step.controls], note: step.note });
    if (step.honesty) frame.append(honesty(step.honesty));
    state.refresh();
  });
  fill(root, element("div.toolbar", toolbar), frame);
  toolbar.choose(0);
}
