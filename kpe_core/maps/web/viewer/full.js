// The whole viewer, for the Disk page and for an exported HTML file.

import { button, element, fill, segmented, select, slider } from "../dom.js";
import { byColumn, columnNames, groupingColumn } from "./colouring.js";
import { details } from "./details.js";
import { honesty, recallSentence } from "./honesty.js";
import { savePng, saveSvg } from "./save.js";
import { View } from "./view.js";

const FIRST_LABELS = 15;
const HINT = "Drag to move, click to select, double-click to centre, Ctrl + wheel to zoom.";

// `open(index)` is called to open a document of many; a file has nowhere to open one.
export function build(root, picture, open) {
  const view = new View(picture, FIRST_LABELS);
  const { scene, stage, projections } = view;
  const [panel, note, verdict] = [element("aside.panel"), element("p.note"), element("div", honesty(scene))];
  const caption = () =>
    [stage.camera.projection.note, "Exact:", scene.exact, "Not exact:", scene.inexact, scene.fidelity && recallSentence(scene.fidelity)].join(" ");
  const screen = element(
    "div.screen",
    element(
      "div.toolbar",
      segmented("Model of the disk", projections.map(({ name }) => name), (index) => view.project(projections[index])),
      scene.centred ? documentControls(view, () => fill(verdict, honesty(scene))) : corpusControls(view),
      element("span.spacer"),
      element("div.segmented", button("−", () => view.zoom(1 / 1.5), "Zoom out"), button("+", () => view.zoom(1.5), "Zoom in"), button("Reset", () => view.reset())),
      element("div.segmented", button("SVG", () => saveSvg(stage, caption()), "Save as SVG"), button("PNG", () => savePng(stage, caption()), "Save as PNG")),
    ),
    element("div.split", stage.element, panel),
    element(
      "div.footer",
      note,
      document.fullscreenEnabled && button("Full screen", () => (document.fullscreenElement ? document.exitFullscreen() : screen.requestFullscreen())),
    ),
  );
  view.onChange = () => {
    const keyboard = panel.matches(":focus-within");
    fill(panel, details(view, open)).scrollTop = 0;
    if (keyboard) panel.querySelector("button")?.focus({ preventScroll: true });
    fill(note, `${stage.camera.projection.note} ${HINT}`);
  };
  view.onChange();
  fill(root, screen, verdict);
}

function documentControls(view, onLayout) {
  const max = view.scene.marks.filter((mark) => mark.rank).length;
  return max > 1 && [
    select("Angles keep", ["neighbours", "distances"], (number) => (view.layOut(number), onLayout())),
    slider("Phrases", { min: 1, max, value: Math.min(view.top, max) }, (top) => view.change({ top })),
  ];
}

function corpusControls(view) {
  const { marks } = view.scene;
  const names = columnNames(marks);
  const colour = (index) => view.change({ colouring: byColumn(marks, names[index - 1]) });
  const search = Object.assign(element("input"), { type: "search", placeholder: "Search", ariaLabel: "Search" });
  search.oninput = () => view.search(search.value);
  search.onkeydown = (event) => event.stopPropagation(); // Streamlit takes some letters for shortcuts.
  return [select("Colour", ["nothing", ...names], colour, names.indexOf(groupingColumn(marks)) + 1), search];
}
