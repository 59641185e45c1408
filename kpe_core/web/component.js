// Keeps one view alive in a Streamlit component, which calls again after every rerun and every change of theme.
//
// Data with a `key` gets back, as `kept`, what a view of that key last gave to `root.keep`, for as long as the tab lives.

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
      given.kept = JSON.parse(sessionStorage.getItem(`kpe.${given.key}`));
      root.keep = (state) => sessionStorage.setItem(`kpe.${given.key}`, JSON.stringify(state));
    }
    root.page = data.page;
    build(root, given, (value) => root.send("chosen", value));
  }
  root.send = setTriggerValue;
  root.onRefusal?.(data.refusal);
  for (const canvas of root.querySelectorAll("canvas")) canvas.stage?.redraw();
}
