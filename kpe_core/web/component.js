// Keeps one view alive in a Streamlit component, which calls again after every rerun and every change of theme.
//
// Data with a `key` gets back, as `kept`, what a view of that key last gave to `root.keep`, for as long as the tab lives.
// Views of one `title`, such as a collection's map and its disk, also share their search and their colouring by year.

import { element } from "./dom.js";

export function mount(build, { parentElement, data, setTriggerValue }) {
  let root = parentElement.querySelector(".kpe");
  if (root?.dataset.version !== data.version) {
    root?.remove();
    root = element("div.kpe");
    root.dataset.version = data.version;
    parentElement.append(root);
    const given = JSON.parse(data.json);
    if (given?.key) {
      const [own, shared] = [`kpe.${given.key}`, `kpe.shared.${given.title}`];
      given.kept = { ...JSON.parse(sessionStorage.getItem(own)), ...JSON.parse(sessionStorage.getItem(shared)) };
      root.keep = (state) => {
        sessionStorage.setItem(own, JSON.stringify(state));
        if (given.title && !given.centred) sessionStorage.setItem(shared, JSON.stringify({ query: state.query, byYear: state.byYear }));
      };
    }
    root.page = data.page;
    build(root, given, (value) => root.send("chosen", value));
  }
  root.send = setTriggerValue;
  root.onRefusal?.(data.refusal);
  for (const canvas of root.querySelectorAll("canvas")) canvas.stage?.redraw();
}
