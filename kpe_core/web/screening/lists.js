// The undecided, kept and dropped papers, and the search among them.

import { button, counted, element, field, segmented } from "../dom.js";
import { SEARCH_HELP } from "../search.js";

const LABELS = { undecided: "To read", kept: "Kept", dropped: "Dropped" };

export function listsOf(scene, act) {
  const { list, counts, listed, paper, themes } = scene;
  const names = Object.keys(LABELS);
  const labels = names.map((name) => `${LABELS[name]} ${counts[name].toLocaleString("en")}`);
  const paperRow = ({ id, name }) =>
    element("li", Object.assign(button(element("span.text", name), () => act("open", id)), { ariaCurrent: String(id === paper?.id) }));
  const themeRow = ([name, count]) =>
    element("p.row.theme", element("span", `${name} (${counted(count, "paper")})`), button("Restore the theme", () => act("restore theme", name)));
  return [
    searchOf(scene, act),
    segmented("List", labels, (index) => act("list", names[index]), names.indexOf(list)),
    list === "dropped" && themes.map(themeRow),
    element("ul.choices", listed.map(paperRow)),
    counts[list] > listed.length && button("More", () => act("more")),
  ];
}

function searchOf({ search }, act) {
  const box = Object.assign(field("search", "Search the papers", search), { title: SEARCH_HELP });
  const form = element("form.row", box, Object.assign(element("button", "Search"), { type: "submit" }), Boolean(search) && button("Clear", () => act("search", "")));
  form.onsubmit = (event) => {
    event.preventDefault();
    act("search", box.value);
  };
  return [form, search && element("p.note", SEARCH_HELP)];
}
