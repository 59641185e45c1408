// The whole viewer, for the Disk page and for an exported HTML file.

import { detailsCue } from "../details_cue.js";
import { button, element, field, fill, fixed, fullScreenButton, segmented, select, slider } from "../dom.js";
import { HINT } from "../gestures.js";
import { columnNames } from "./colouring.js";
import { details } from "./details.js";
import { honesty, precisionSentence, recallSentence } from "./honesty.js";
import { saveButtons } from "./save.js";
import { View } from "./view.js";

const FIRST_LABELS = 15;
const LAYOUTS = [0, 2, 1]; // Those of a scene, in the order of the menu.

// `open(index)` is called to open a document of many; a file has nowhere to open one.
export function build(root, { unshared, ...shared }, open) {
  // The app shows every column, but a saved file has only those that were chosen.
  const picture = unshared ? { ...shared, marks: shared.marks.map((mark, index) => (unshared[index] ? { ...mark, columns: unshared[index] } : mark)) } : shared;
  const view = new View(picture, FIRST_LABELS, () => root.keep?.(view.kept));
  const { scene, stage, projections } = view;
  const [panel, note, verdict] = [Object.assign(element("aside.panel"), { ariaLabel: "Details", tabIndex: 0 }), element("p.note"), element("div", honesty(scene))];
  const caption = () =>
    [scene.model && `Keyphrases by ${scene.model}.`, stage.camera.projection.note, "Exact:", scene.exact, "Not exact:", scene.inexact, scene.fidelity && recallSentence(scene), scene.keeps === "links" ? precisionSentence(scene.layouts) : ""].join(" ");
  const reset = () => {
    const search = screen.querySelector("input[type=search]");
    if (search) Object.assign(search, { value: "" }).oninput();
    view.reset();
  };
  const models = element("div");
  const offerModels = () =>
    fill(models, !stage.camera.flat && segmented("Model of the disk", projections.map(({ name }) => name), (index) => view.project(projections[index]), projections.indexOf(stage.camera.projection)));
  const onLayout = () => (fill(verdict, honesty(scene)), offerModels());
  const screen = element(
    "div.screen",
    element(
      "div.toolbar",
      scene.keeps === "links" && spaceSwitch(view, onLayout),
      offerModels(),
      scene.centred ? documentControls(view, onLayout) : corpusControls(view),
      element("span.spacer"),
      element("div.segmented", button("−", () => view.zoom(1 / 1.5), "Zoom out"), button("+", () => view.zoom(1.5), "Zoom in"), button("Reset", reset)),
      saveButtons(stage, { name: "disk", caption, page: root.page, scene: () => ({ ...shared, kept: view.kept }) }),
    ),
    element("div.split", stage.element, panel),
    element("div.footer", note, fullScreenButton(() => screen)),
  );
  const showCue = detailsCue(stage, panel);
  view.onChange = () => {
    const keyboard = panel.matches(":focus-within");
    fill(panel, details(view, open), scene.model && element("p.note.model", `Keyphrases by ${scene.model}`)).scrollTop = 0;
    if (keyboard) panel.querySelector("button")?.focus({ preventScroll: true });
    showCue(Boolean(view.selected) || (!scene.centred && view.selected === 0));
    fill(note, `${stage.camera.projection.note} ${HINT}`);
  };
  view.onChange();
  fill(root, screen, verdict);
}

function documentControls(view, onLayout) {
  const max = view.scene.marks.filter((mark) => mark.rank).length;
  return max > 1 && [
    select("View", ["by rank", "by meaning", "by the model's distances"], (entry) => (view.layOut(LAYOUTS[entry]), onLayout()), LAYOUTS.indexOf(view.layout)),
    slider("Phrases", { min: 1, max, value: Math.min(view.top, max) }, (top) => view.change({ top })),
  ];
}

function spaceSwitch(view, onLayout) {
  const labels = ["Disk", "Plane"].map((name, layout) => `${name} · MAP ${fixed(view.scene.layouts[layout].precision, 1)}`);
  return segmented("Space", labels, (layout) => (view.layOut(layout), onLayout()), view.layout);
}

function corpusControls(view) {
  const { marks } = view.scene;
  const names = columnNames(marks);
  const search = field("search", "Search", view.query);
  search.oninput = () => view.search(search.value);
  return [select("Colour", ["nothing", ...names], (index) => view.colourBy(names[index - 1]), names.indexOf(view.column) + 1), search];
}
