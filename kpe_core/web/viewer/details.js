// The panel beside the picture: a list to choose from, or all about the selected mark.

import { button, element, fixed, percent, table } from "../dom.js";
import { printedParts } from "../lessons/formula.js";

const MOST_LISTED = 60;

export function details(view, open) {
  const { scene, selected } = view;
  const { marks } = scene;
  const choice = (index, before, after) =>
    element("li", button([element("span.before", before), element("span.text", marks[index].text), element("span.after", after)], () => view.change({ selected: index })));
  const section = (title, note, items) =>
    items.length > 0 && [element("h4", title, element("span", note)), element("ul.choices", items.slice(0, MOST_LISTED))];
  const sign = (index) => (marks[index].kind === "phrase" ? "◆" : "●");
  const indices = [...marks.keys()];

  if (scene.centred && !selected) {
    const listed = indices.filter((index) => marks[index].rank <= view.top).sort((a, b) => marks[a].rank - marks[b].rank);
    const items = listed.map((index) => choice(index, String(marks[index].rank), fixed(marks[index].distance)));
    return [element("h3", scene.title), section("Keyphrases, best first", "distance", items)];
  }
  if (view.matches && selected === null) {
    const count = view.matches.size;
    const title = `${count.toLocaleString("en")} ${count === 1 ? "match" : "matches"}`;
    const note = count > MOST_LISTED ? `the first ${MOST_LISTED}` : "";
    return section(title, note, [...view.matches].map((index) => choice(index, sign(index), ""))) || element("h4", "No match");
  }
  if (selected === null) {
    const phrases = indices.filter((index) => marks[index].kind === "phrase");
    const documents = marks.length - phrases.length;
    return [
      element("h3", scene.title),
      element("p.soft", `● ${documents.toLocaleString("en")} document${documents === 1 ? "" : "s"} ◆ ${phrases.length.toLocaleString("en")} phrases`),
      section("Commonest keyphrases", "listed by", phrases.map((index) => choice(index, "◆", String(marks[index].links.length)))),
    ];
  }

  const mark = marks[selected];
  const [before, phrase, after] = mark.sentence ?? [];
  const broader = indices.filter((index) => index && scene.tree?.parents[selected] === index);
  const narrower = indices.filter((index) => scene.tree?.parents[index] === selected);
  const edgeOf = (child) => [scene.tree.sources?.[child], percent(scene.tree.confidences[child])].filter(Boolean).join(" ");
  const links = scene.centred ? "Sub-phrases" : mark.kind === "phrase" ? "A keyphrase of" : "Its keyphrases here";
  return [
    element(
      "div.row",
      button("← All", () => view.change({ selected: null })),
      button("Centre it", () => view.stage.glideTo(scene.points[selected])),
      open && mark.kind === "document" && button("Open its disk", () => open(selected)),
    ),
    element("h3", mark.text),
    mark.sentence && element("p.sentence", before, phrase && element("mark", phrase), after),
    table(scene.centred ? scoreRows(mark) : Object.entries(mark.columns ?? {})),
    section("Broader", "source, confidence", broader.map((index) => choice(index, "↑", edgeOf(selected)))),
    section("Narrower", "source, confidence", narrower.map((index) => choice(index, "↓", edgeOf(index)))),
    section("Nearest in meaning", "distance", mark.neighbours.map(([index, gap]) => choice(index, scene.centred ? "◌" : sign(index), fixed(gap)))),
    section(links, "", mark.links.map((index) => choice(index, scene.centred ? "┄" : sign(index), ""))),
  ];
}

function scoreRows({ distance, terms, score, rank }) {
  const parts = printedParts(Object.values(terms), 3);
  return [
    ["distance to the document", fixed(distance, 3)],
    ...Object.keys(terms).map((name, place) => [place ? `+ ${name}` : name, fixed(parts[place], 3)]),
    [element("b", rank ? `= score, rank ${rank}` : "= score (not in the list)"), element("b", fixed(score, 3))],
  ];
}
