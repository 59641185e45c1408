// The whole viewer of a collection's map, for the Map page and for an exported HTML file.

import { detailsCue } from "../details_cue.js";
import { button, element, field, fill, fullScreenButton, segmented, select } from "../dom.js";
import { HINT } from "../gestures.js";
import { saveButtons } from "../viewer/save.js";
import { saving } from "./editing.js";
import { panelOf } from "./panel.js";
import { HOME, MapView, same } from "./view.js";

const VIEWS = ["themes", "vocabulary"];

// `send` takes an edit, or a document to open, to the page. A file has no page, and cannot be edited.
export function build(root, { unshared, ...shared }, send) {
  // The app shows every column, but a saved file has only those that were chosen.
  const scene = unshared ? { ...shared, groups: unshared.groups, merges: unshared.merges, documents: shared.documents.map((each, number) => ({ ...each, columns: unshared.columns[number] })) } : shared;
  const view = new MapView(scene, () => root.keep?.(view.kept));
  const { stage } = view;
  // An edit that is stored comes back as a new scene. The promise is only kept for one that is not, with the reason.
  const tell = send && ((request) => new Promise((failed) => {
    const id = String(Math.random());
    root.onRefusal = (refusal) => refusal?.id === id && failed(refusal.message);
    addEventListener("kpe-connection", () => failed("The connection was lost, so this may not be saved. Try again."), { once: true });
    send({ ...request, id, edits: scene.edits });
  }));
  const undoStatus = element("span");
  const [panel, claim] = [Object.assign(element("aside.panel"), { ariaLabel: "Details", tabIndex: 0 }), element("p.note")];
  const search = field("search", "Search the whole text", view.query);
  search.oninput = () => view.change({ query: search.value, selected: HOME, trail: [], scroll: 0 });
  const turnTo = (index) => {
    view.change({ view: VIEWS[index] });
    view.centre(view.nodeOf(view.selected) ? view.selected : HOME);
  };
  const zoom = (factor) => (stage.camera.zoomBy(factor), stage.redraw());
  const reset = () => {
    search.value = "";
    search.oninput();
    view.centre(HOME);
  };
  const showCue = detailsCue(stage, panel);
  const screen = element(
    "div.screen.map",
    element(
      "div.toolbar",
      segmented("View", ["Themes", "Vocabulary"], turnTo, VIEWS.indexOf(view.view)),
      search,
      scene.trends && select("Colour", ["theme", "year"], (index) => view.change({ byYear: index > 0 }), Number(view.byYear)),
      tell && scene.undoable > 0 && button(`Undo (${scene.undoable})`, () => fill(undoStatus, saving(tell({ action: "undo" })))),
      undoStatus,
      element("span.spacer"),
      element("div.segmented", button("−", () => zoom(1 / 1.5), "Zoom out"), button("+", () => zoom(1.5), "Zoom in"), button("Reset", reset)),
      saveButtons(stage, {
        name: "map",
        caption: () => `${scene.title}. Keyphrases by ${scene.model}. ${scene.claims[view.view]}`,
        page: root.page,
        scene: () => ({ ...shared, kept: { ...view.kept, trail: [], ...(view.selected.kind === "group" && { selected: {} }) } }),
      }),
    ),
    element("div.split", stage.element, panel),
    element("div.footer", element("p.note", HINT), fullScreenButton(() => screen)),
  );
  view.scrolled = () => panel.scrollTop;
  view.onChange = () => {
    const keyboard = panel.matches(":focus-within");
    fill(panel, panelOf(view, tell)).scrollTop = view.scroll ?? 0;
    if (keyboard) panel.focus({ preventScroll: true });
    showCue(!same(view.selected, HOME) || Boolean(view.matches));
    fill(claim, scene.claims[view.view]);
  };
  panel.addEventListener("keydown", (event) => event.key === "Escape" && view.back());
  fill(root, screen, claim);
  view.onChange();
}
