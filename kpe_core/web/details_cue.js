// On a narrow screen the panel lies below the picture. This button over the picture names what it shows, and goes there.

import { button, clipped, fill } from "./dom.js";

// Returns the function to call whenever the panel has changed, with whether anything is selected.
export function detailsCue(stage, panel) {
  const cue = button("", () => panel.scrollIntoView({ behavior: "smooth", block: "center" }));
  cue.className = "cue";
  stage.element.append(cue);
  return (selected) => {
    cue.hidden = !selected;
    fill(cue, `${clipped(panel.querySelector("h3")?.textContent ?? "Details", 34)} ↓`);
  };
}
