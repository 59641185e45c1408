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

export function documentActions(view, number, send) {
  const { themes, documents } = view.scene;
  const { theme, second } = documents[number];
  const others = [...themes.keys()].filter((other) => other && !view.pathTo(theme).includes(other));
  others.sort((a, b) => (b === second) - (a === second) || themes[a].id.localeCompare(themes[b].id, "en", { numeric: true }));
  const move = () => {
    const list = element("select", others.map((other) => element("option", `${themes[other].id} ${themes[other].name}`)));
    list.ariaLabel = "The theme to move it to";
    return asking(list, "Move", () => send({ action: "move", themes: [themes[others[list.selectedIndex]].id], documents: [number] }));
  };
  return others.length > 0 && actions([["Move to…", move]]);
}

export function phraseActions(view, number, send) {
  const { phrases, sources } = view.scene;
  const [text] = phrases[number];
  const askingForPhrase = (name, verb, edit) => {
    const input = Object.assign(field("text", name), { required: true });
    const offered = element("datalist", phrases.slice(0, MOST_OFFERED).filter((_, other) => other !== number).map(([own]) => element("option", own)));
    input.setAttribute("list", (offered.id = "kpe-phrases"));
    return asking([input, offered], verb, () => send(edit(input.value)));
  };
  const merge = () => askingForPhrase("The phrase to keep", "Merge", (kept) => ({ action: "merge phrases", phrases: [kept, text] }));
  const hang = () => askingForPhrase("The broader phrase", "Save", (parent) => ({ action: "set parent", phrases: [text, parent] }));
  const unhang = () => saving(send({ action: "clear parent", phrases: [text] }));
  const drop = () => saving(send({ action: "drop phrase", phrases: [text] }));
  return actions([["Merge into…", merge], ["Hang from…", hang], sources[number] && ["Unhang", unhang], ["Drop", drop]].filter(Boolean));
}

// A proposed merge, which one click accepts or declines.
export function mergeRow(view, { kept, other, reason }, send) {
  const [texts, status] = [[kept, other].map((number) => view.scene.phrases[number][0]), element("div")];
  const [count, both] = [(number) => view.documentsOf[number].length, new Set([...view.documentsOf[kept], ...view.documentsOf[other]]).size];
  const answer = (label, action, name) => button(label, () => fill(status, saving(send({ action, phrases: texts }))), name);
  return element(
    "li.merge",
    element("span.text", `${texts[0]} (${count(kept)}) + ${texts[1]} (${count(other)})`, element("span.soft", ` → ${both}, by ${reason}`)),
    element("div.row.edits", answer("Merge", "merge phrases", `Merge ${texts[1]} into ${texts[0]}`), answer("No", "keep apart", `No, keep ${texts[1]} apart from ${texts[0]}`)),
    status,
  );
}
