// The panel beside a map: the overview, the matches of a search, or all about what is selected.

import { button, clipped, counted, element, percent, table } from "../dom.js";
import { marker } from "../marking.js";
import { SEARCH_HELP } from "../search.js";
import { documentActions, mergeRow, phraseActions, themeActions } from "./editing.js";
import { ARROWS, interval, overTime } from "./trend.js";

const MOST_SHOWN = 30_000; // Characters of a document, until more are asked for.
const [FIRM, LOOSE] = [0.75, 0.5]; // Stabilities.
const PARENT_SOURCES = { user: "your choice", "head term": "its head term", WordNet: "from WordNet", MeSH: "from MeSH" };

export function panelOf(view, send) {
  const { kind, number } = view.selected;
  const parts = { ...lists(view), view, send, ...view.scene };
  if (kind === "theme" && !number) return view.matches ? matches(parts) : overview(parts);
  const top = kind === "document" ? view.scene.documents[number].theme : kind === "theme" ? view.scene.themes[number].parent : 0;
  return [
    element("nav.row", button("← Back", () => view.back()), [0, ...view.pathTo(top)].map(parts.crumb)),
    { theme, document: reading, phrase, group, strays, new: added }[kind](parts, number),
  ];
}

function lists(view) {
  const { themes, documents, phrases, trends } = view.scene;
  const link = (choice, content) => {
    const made = button(content, () => {
      view.choose(choice, view.scrolled());
      if (choice.kind === "theme" || (choice.kind === "phrase" && view.view === "vocabulary" && view.nodeOf(choice))) view.centre(choice);
    });
    made.onpointerenter = made.onfocus = () => view.hover(choice);
    made.onpointerleave = made.onblur = () => view.hover(null);
    return made;
  };
  const swatch = (theme, hollow) => {
    const made = element(hollow ? "span.swatch.hollow" : "span.swatch");
    made.style.color = themes[theme].colour;
    return made;
  };
  const row = (choice, mark, text, after) => element("li", link(choice, [mark, element("span.text", text), element("span.after", after)]));
  const testOf = (kind, number) => trends?.[kind].find((test) => test.number === number);
  return {
    link,
    testOf,
    swatch,
    crumb: (number) => Object.assign(link({ kind: "theme", number }, number ? clipped(themes[number].name.split(", ")[0], 22) : "All"), { className: "crumb" }),
    themeRow: (number, after) =>
      row({ kind: "theme", number }, swatch(number), themes[number].name, after ?? [ARROWS[testOf("themes", number)?.direction ?? 0], ` ${themes[number].members.length.toLocaleString("en")}`, stabilityBar(themes[number].stability)]),
    documentRow: (number) => row({ kind: "document", number }, swatch(documents[number].theme, documents[number].stray), documents[number].name, [documents[number].isNew && element("b", "new "), String(documents[number].year ?? "")]),
    phraseRow: (number, after) => row({ kind: "phrase", number }, null, phrases[number][0], after ?? String(view.documentsOf[number].length)),
    chips: (numbers) => element("div.chips", numbers.map((number) => link({ kind: "phrase", number }, phrases[number][0]))),
    bySize: (numbers) => numbers.sort((a, b) => themes[b].members.length - themes[a].members.length),
    childrenOf: (parent) => [...themes.keys()].filter((number) => themes[number].parent === parent),
  };
}

function stabilityBar(stability) {
  if (stability === null) return null;
  const bar = Object.assign(element("span.stability"), { role: "img", ariaLabel: `stability ${stability.toFixed(2)}`, title: `Stability ${stability.toFixed(2)}` });
  bar.style.setProperty("--share", `${100 * stability}%`);
  return bar;
}

const countsOf = (themes, numbers) => (numbers.some((number) => themes[number].stability !== null) ? "documents, stability" : "documents");

// A heading and the first of some items, with a button for more.
function section(title, note, items, row, first = 8) {
  if (!items.length) return null;
  const list = element("ul.choices", items.slice(0, first).map((item) => row(item)));
  const more = button(`More of the ${items.length.toLocaleString("en")}`, () => {
    const added = items.slice(list.children.length, list.children.length + 50).map((item) => row(item));
    list.append(...added);
    added[0].querySelector("button").focus();
    if (list.children.length === items.length) more.remove();
  });
  return [element("h4", title, element("span", note)), list, items.length > first && Object.assign(more, { className: "more" })];
}

function spread({ themeRow, childrenOf, themes }, members) {
  const own = new Set(members);
  const counts = new Map(childrenOf(0).map((number) => [number, themes[number].members.filter((member) => own.has(member)).length]));
  const found = [...counts.keys()].filter((number) => counts.get(number)).sort((a, b) => counts.get(b) - counts.get(a));
  return section("In the themes", "documents", found, (number) => themeRow(number, String(counts.get(number))), 5);
}

function overview(parts) {
  const { view, send, title, model, themes, documents, phrases, merges, groups, trends, themeRow, phraseRow, bySize, childrenOf, link } = parts;
  const [tops, stray] = [bySize(childrenOf(0)), documents.filter((own) => own.stray).length];
  const newCount = documents.filter(({ isNew }) => isNew).length;
  const keyPhrases = view.keyPhrases.size ? [...view.keyPhrases] : [...phrases.keys()];
  const commonest = keyPhrases.sort((a, b) => view.documentsOf[b].length - view.documentsOf[a].length);
  const proposals = (first) => send && section("The same concept?", "documents", merges, (merge) => mergeRow(view, merge, send), first);
  const moving = (direction) => {
    const found = ["themes", "phrases"].flatMap((kind) =>
      trends[kind].filter((test) => test.direction === direction && (kind === "themes" || view.keyPhrases.has(test.number))).sort((a, b) => a.p - b.p).map((test) => ({ ...test, kind })));
    const row = (test) => (test.kind === "themes" ? themeRow : phraseRow)(test.number, `${percent(test.outside)} → ${percent(test.inside)}`);
    return section(direction > 0 ? `Rising since ${trends.since}` : "Falling", "of all documents", found, row, 6);
  };
  const changes = trends && [moving(1), moving(-1)].filter(Boolean);
  return [
    element("h3", title),
    element("p.soft", `${counted(documents.length, "document")} in ${counted(tops.length, "theme")}. Keyphrases by ${model}.`),
    newCount > 0 && Object.assign(link({ kind: "new", number: 0 }, `◉ ${counted(newCount, "document is", "documents are")} new since the earlier search`), { className: "more" }),
    view.view === "themes" ? section("Themes", countsOf(themes, tops), tops, themeRow, 15) : [proposals(3), section("Commonest keyphrases", "documents that mention it", commonest, phraseRow, 15)],
    stray > 0 && Object.assign(link({ kind: "strays", number: 0 }, `○ ${counted(stray, "document fits its", "documents fit their")} theme badly`), { className: "more" }),
    changes && (changes.length ? changes : element("p.note", `Since ${trends.since}, nothing has risen or fallen by more than chance explains.`)),
    yearsNote(view.years, documents.length),
    view.view === "themes" && proposals(2),
    groups.length > 0 && [element("h4", "What sets a group apart"), groupChooser(parts)],
  ];
}

function yearsNote(years, count) {
  if (!years.length) return element("p.note", "No trends: no document has a year. Add a column of years, or choose it under Columns when you make the map.");
  if (years[0] === years.at(-1)) return element("p.note", `No trends: every dated document is from ${years[0]}.`);
  return years.length < count && element("p.note", `Trends leave out ${counted(count - years.length, "document")} without a year.`);
}

function groupChooser({ view, groups }) {
  const option = (number) => Object.assign(element("option", `${clipped(groups[number].value, 60)} (${groups[number].members.length})`), { value: number });
  const columns = [...Map.groupBy(groups.keys(), (number) => groups[number].column)];
  const list = element("select.wide", Object.assign(element("option", "Choose a group…"), { value: "" }), columns.map(([label, own]) => Object.assign(element("optgroup", own.map(option)), { label })));
  list.onchange = () => list.value && view.choose({ kind: "group", number: Number(list.value) }, view.scrolled());
  return Object.assign(list, { ariaLabel: "Group", value: view.selected.kind === "group" ? view.selected.number : "" });
}

function matches(parts) {
  const { view, documentRow, phraseRow } = parts;
  const found = [...view.matches];
  return [
    Object.assign(element("h3", found.length ? `${counted(found.length, "document matches", "documents match")}` : "No document matches"), { ariaLive: "polite" }),
    element("p.note", SEARCH_HELP),
    section("Keyphrases", "documents", [...view.phraseMatches], phraseRow, 4),
    spread(parts, found),
    section("Documents", "", found, documentRow, 20),
  ];
}

function theme(parts, number) {
  const { view, send, themes, documents, chips, themeRow, documentRow, bySize, childrenOf, testOf, swatch } = parts;
  const { name, id, members, phrases, colour } = themes[number];
  return [
    element("h3", swatch(number), name),
    element("p.soft", `Theme ${id}: ${counted(members.length, "document")}, ${percent(members.length / documents.length)} of all.`),
    themeNotes(themes[number]),
    send && themeActions(view, number, send),
    section("New since the earlier search", "", members.filter((member) => documents[member].isNew), documentRow, 3),
    view.matches && section("Its matches", "", members.filter((member) => view.matches.has(member)), documentRow),
    phrases.length > 0 && [element("h4", "Distinctive keyphrases"), chips(phrases)],
    section("Sub-themes", "documents, stability", bySize(childrenOf(number)), themeRow),
    overTime(view, members, testOf("themes", number), colour, "themes"),
    section("Most typical documents", "", members, documentRow, 5),
    section("Fit badly", "", members.filter((member) => documents[member].stray).reverse(), documentRow, 3),
  ];
}

function themeNotes({ stability, nameShare, remainder }) {
  const verdict = stability >= FIRM ? "Firm" : stability >= LOOSE ? "Fairly firm" : "Loose";
  return element(
    "p.note",
    remainder && "A remainder: its documents have little in common. ",
    stability !== null && [element("b", `${verdict}. `), `Its stability, the mean overlap with the closest cluster of a sample, is ${stability.toFixed(2)}. `],
    nameShare !== null && !remainder && `Its name holds for ${percent(nameShare)} of its documents.`,
  );
}

function phrase(parts, number) {
  const { view, send, phrases, confidences, sources, merges, documents, themes, phraseRow, documentRow, testOf } = parts;
  const [text, ...variants] = phrases[number];
  const own = view.documentsOf[number];
  const lists = (document) => documents[document].phrases.some(([listed]) => listed === number);
  const listing = own.filter(lists);
  const node = view.trees.vocabulary.find((each) => each.kind === "phrase" && each.number === number);
  const above = node && view.trees.vocabulary[node.parent];
  return [
    element("h3", text),
    element("p.soft", `Mentioned in ${counted(own.length, "document")}, and a keyphrase of ${listing.length.toLocaleString("en")}.`, variants.length > 0 && ` Also written ${variants.join("; ")}.`),
    send && phraseActions(view, number, send),
    above?.kind === "phrase" && section("Broader", "", [above.number], (other) => phraseRow(other, PARENT_SOURCES[sources[number]] ?? `a guess, ${percent(confidences[number])}`)),
    send && section("The same concept?", "documents", merges.filter(({ kept, other }) => kept === number || other === number), (merge) => mergeRow(view, merge, send)),
    section("Narrower", "documents", node?.children.map((child) => child.number) ?? [], phraseRow),
    overTime(view, own, testOf("phrases", number), node?.colour ?? themes[0].colour, "phrases"),
    spread(parts, own),
    section("Documents", "", [...listing, ...own.filter((document) => !lists(document))], documentRow),
  ];
}

function group(parts, number) {
  const { groups, documents, themeRow, phraseRow, documentRow } = parts;
  const { column, value, members, others, themes, phrases } = groups[number];
  const blank = documents.length - members.length - others;
  const compared = (row) => (test) => {
    const made = row(test.number, `${percent(test.inside)} / ${percent(test.outside)}`);
    made.append(element("p.interval", interval(test)));
    return made;
  };
  return [
    element("h3", `${column}: ${value}`),
    element("p.soft", `${counted(members.length, "document")}, ${percent(members.length / documents.length)} of all.`),
    element("p.note", `The rest are the ${counted(others, "other document")} with a value in this column.`, blank > 0 && ` ${counted(blank, "document has", "documents have")} none, and ${blank === 1 ? "is" : "are"} on neither side.`),
    groupChooser(parts),
    section("Themes it has more of", "here / the rest", themes, compared(themeRow), 4),
    section("Keyphrases it has more of", "here / the rest", phrases, compared(phraseRow)),
    element("p.note", themes.length + phrases.length ? "Only what chance does not explain is listed, after a correction for the number of things tested, with the 95% interval of the difference." : "Nothing sets it apart by more than chance explains."),
    spread(parts, members),
    section("Documents", "", members, documentRow),
  ];
}

function strays({ view, documentRow }) {
  return [
    element("h3", "Documents that fit badly"),
    element("p.soft", "Each is much less like its theme than the others in it are, and is drawn hollow."),
    section("Documents", "", [...view.lit], documentRow, 30),
  ];
}

function added(parts) {
  const members = [...parts.view.lit];
  return [
    element("h3", "New since the earlier search"),
    element("p.soft", "Each was placed in the nearest of the existing themes, and is drawn with a rim."),
    spread(parts, members),
    section("Documents", "", members, parts.documentRow, 30),
  ];
}

function reading({ view, send, documents, chips, documentRow, themeRow }, number) {
  const { doi, year, title, text, phrases, columns, near, stray, second, isNew } = documents[number];
  const marked = marker({ title, text }, phrases.flatMap(([, own]) => own), view.query);
  const body = element("p.body", marked.text(0, MOST_SHOWN));
  const rest = button("The rest of the text", () => (body.append(...marked.text(MOST_SHOWN)), rest.remove()));
  return [
    element("h3", title ? marked.title() : (columns.id ?? "Document")),
    element(
      "div.row",
      view.view === "themes" && button("Centre it", () => view.centre(view.selected)),
      send && button("Open its disk", () => send({ action: "open", document: number })),
    ),
    send && documentActions(view, number, send),
    isNew && element("p.note", "◉ It is new since the earlier search."),
    stray && element("p.note", "○ It fits its theme badly."),
    second > 0 && section("Also close to", "", [second], (other) => themeRow(other, "")),
    body,
    marked.length > MOST_SHOWN && rest,
    chips(phrases.map(([own]) => own)),
    table(Object.entries({ year: String(year ?? ""), DOI: doi, ...columns }).filter(([, value]) => value).map(([name, value]) => [name, clipped(value, 200)])),
    section("Most alike", "", near, documentRow),
  ];
}
