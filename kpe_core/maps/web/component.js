// Keeps one view alive in a Streamlit component, which calls again after every rerun and every change of theme.

import { element } from "./dom.js";

export function mount(build, { parentElement, data, setTriggerValue }) {
  let root = parentElement.querySelector(".kpe");
  if (root?.dataset.version !== data.version) {
    root?.remove();
    root = element("div.kpe");
    root.dataset.version = data.version;
    parentElement.append(root);
    build(root, JSON.parse(data.json), (value) => root.send("chosen", value));
  }
  root.send = setTriggerValue;
  for (const canvas of root.querySelectorAll("canvas")) canvas.stage?.redraw();
}
