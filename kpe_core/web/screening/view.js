// Screening: one paper to keep or drop, beside the progress and the lists.
//
// Nothing here changes by itself. The page stores a decision and then answers with a new scene, which is built afresh.

import { button, element, fill } from "../dom.js";
import { marker } from "../marking.js";
import { listsOf } from "./lists.js";
import { progressOf } from "./progress.js";

const LOST = "The connection was lost, so this may not be saved. Try again.";
let hasActed = false; // Then the focus was in the view that this one replaces.

export function build(root, scene, send) {
  const status = Object.assign(element("p.status"), { role: "status" });
  let isWaiting = false;

  function act(action, value) {
    if (isWaiting) return;
    isWaiting = hasActed = true;
    root.ariaBusy = "true";
    fill(status, ["open", "more", "search", "list"].includes(action) ? "Loading…" : "Saving…");
    addEventListener("kpe-connection", giveUp, { once: true });
    send({ action, value, id: String(Math.random()) });
  }

  function giveUp() {
    isWaiting = false;
    root.ariaBusy = "false";
    fill(status, element("b", LOST));
  }

  const { paper, answer } = scene;
  const keys = {
    k: keyButton("Keep", "K", paper && paper.decision !== "kept", () => act("keep", paper.id)),
    d: keyButton("Drop", "D", paper && paper.decision !== "dropped", () => act("drop", paper.id)),
    u: keyButton("Undo", "U", scene.last, () => act("undo", scene.steps)),
  };
  const restore = paper?.decision && button("Restore", () => act("restore", paper.id));
  const card = Object.assign(element("article.paper", paper ? paperOf(scene) : nothingLeft(scene)), { tabIndex: 0, ariaLabel: "Paper" });
  const panel = Object.assign(element("aside.panel", progressOf(scene, act), listsOf(scene, act)), { ariaLabel: "Progress and lists" });
  fill(status, answer.refusal ? element("b", answer.refusal) : scene.last);
  fill(root, element("div.screening", element("div.reading", element("div.row.decide", keys.k, keys.d, restore, keys.u, status), card), panel));
  if (hasActed) card.focus({ preventScroll: true });
  if (hasActed && card.getBoundingClientRect().top < 0) root.scrollIntoView();
  hasActed = false;
  listenForKeys(root, keys);
}

function keyButton(label, key, isEnabled, onclick) {
  const hint = Object.assign(element("kbd", key), { ariaHidden: "true" });
  return Object.assign(button([label, hint], onclick), { disabled: !isEnabled, ariaKeyShortcuts: key, className: label.toLowerCase() });
}

// A key that is held down decides one paper, and typing in a box decides none.
function listenForKeys(root, buttons) {
  document.addEventListener("keydown", function listener(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", listener);
    const [target] = event.composedPath();
    const isElsewhere = target.closest?.("input:not([type=checkbox]), textarea, select, dialog, [role=dialog], [role=listbox], [contenteditable]");
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || isElsewhere) return;
    // On a keyboard without Latin letters, the key's place decides.
    const letter = /^[a-z]$/i.test(event.key) ? event.key : event.code.replace("Key", "");
    buttons[letter.toLowerCase()]?.click();
  });
}

function paperOf({ paper, search, guided }) {
  const marked = marker(paper, paper.spans, search);
  return [
    element("p.note", standingOf(paper, guided)),
    element("h3", paper.title ? marked.title() : "Untitled"),
    element("p.soft", paper.details.join(" · ")),
    paper.text.trim() ? element("p.body", marked.text()) : element("p.soft", "This record has no abstract."),
    paper.is_cut && element("p.note", "The text goes on. The map shows all of it."),
    paper.keywords.length > 0 && element("p.soft", `Author keywords: ${paper.keywords.join("; ")}`),
  ];
}

function standingOf({ decision, theme, proposed }, guided) {
  if (theme) return `Dropped unread, with the theme “${theme}”.`;
  if (decision) return `You ${decision} this paper.`;
  if (!proposed) return "You chose this paper, so it teaches the ranking but does not count for the stopping rule.";
  return guided ? "The most relevant paper without a decision." : "Nothing guides the ranking yet. Write a question, or search for papers that you know and keep them.";
}

function nothingLeft({ search, list }) {
  if (search) return element("h3", `No ${list} paper matches`);
  return element("h3", list === "undecided" ? "Every paper has a decision" : `No paper has been ${list}`);
}
