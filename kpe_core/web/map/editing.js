// The controls that change a map. `send` takes an edit to the engine, which answers with a new map or a refusal.

import { button, element, field, fill } from "../dom.js";

const MOST_OFFERED = 2000;

// A row of buttons, each of which opens its small form or acts at once.
function actions(list) {
  const form = element("div");
  const open = (make) => {
    form.replaceChildren(make());
    form.querySelector("input, select")?.focus();
    form.querySelector("input")?.select();
  };
  return [element("div.row.edits", list.map(([name, make]) => button(name, () => open(make)))), form];
}

function asking(control, verb, onsubmit) {
  const [form, status] = [element("form.row", control, Object.assign(element("button", verb), { type: "submit" })), element("div")];
  form.onsubmit = (event) => (event.preventDefault(), fill(status, saving(onsubmit())));
  return element("div", form, status); // The form stays, so that a refusal loses nothing that was typed.
}

export function saving(failure) {
  const note = Object.assign(element("p.note", "Saving…"), { role: "status" });
  failure.then((reason) => fill(note, element("b", reason)));
  return note;
}

export function themeActions(view, number, send) {
  const { themes } = view.scene;
  const { id, name } = themes[number];
  const apart = [...themes.keys()].filter((other) => other && !view.pathTo(other).includes(number) && !view.pathTo(number).includes(other));
  const siblingsFirst = apart.sort((a, b) => (themes[b].parent === themes[number].parent) - (themes[a].parent === themes[number].parent));
  const rename = () => {
    const input = Object.assign(field("text", "Name", name), { maxLength: 120 });
    return asking(input, "Save", () => send({ action: "rename", themes: [id], name: input.value }));
  };
  const merge = () => {
    const list = element("select", siblingsFirst.map((other) => element("option", `${themes[other].id} ${themes[other].name}`)));
    list.ariaLabel = "The theme that joins this one";
    return asking(list, "Take it in", () => send({ action: "merge", themes: [id, themes[siblingsFirst[list.selectedIndex]].id] }));
  };
  const drop = () => saving(send({ action: "drop theme", theme: id, called: name }));
  const split = () => saving(send({ action: "split", themes: [id] }));
  return actions([["Rename", rename], apart.length && ["Merge", merge], themes[number].members.length > 1 && ["Split", split], ["Drop its papers", drop]].filter(Boolean));
}

export function phraseActions(view, number, send) {
  const { phrases } = view.scene;
  const [text] = phrases[number];
  const merge = () => {
    const input = Object.assign(field("text", "The phrase to keep"), { required: true });
    const offered = element("datalist", phrases.slice(0, MOST_OFFERED).filter((_, other) => other !== number).map(([own]) => element("option", own)));
    input.setAttribute("list", (offered.id = "kpe-phrases"));
    return asking([input, offered], "Merge", () => send({ action: "merge phrases", phrases: [input.value, text] }));
  };
  return actions([["Merge into…", merge], ["Drop", () => saving(send({ action: "drop phrase", phrases: [text] }))]]);
}
