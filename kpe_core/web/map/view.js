// A collection's map on a stage, with what is selected, searched for and lit in it.
//
// A choice is { kind, number }: a "theme", a "document", a "phrase", a "group", the "strays" or the "new".

import { ORIGIN, einsteinMidpoint, geodesic, norm, subtract } from "../geometry.js";
import { Labels, inBox } from "../labels.js";
import { searcher } from "../search.js";
import { Stage } from "../stage.js";
import { drawMap } from "./draw.js";

export const HOME = { kind: "theme", number: 0 };
const PICK_PIXELS = 7;
const BRANCH_STEPS = 12;

export const same = (a, b) => a?.kind === b?.kind && a?.number === b?.number;

export class MapView {
  view = "themes";
  query = "";
  byYear = false;
  selected = HOME;
  hovered = null;
  trail = []; // The choices before this one, each with how far its panel was scrolled.
  labels = new Labels();
  drawn = { cards: [], spots: [], circles: [] };
  onChange = () => {};

  constructor(scene, onDrawn) {
    this.scene = scene;
    this.documentsOf = scene.mentions;
    this.keyPhrases = new Set(scene.keyPhrases);
    this.mostMentions = Math.max(1, ...scene.confidences.map((_, phrase) => scene.mentions[phrase].length));
    this.years = scene.documents.map(({ year }) => year).filter(Boolean).sort((a, b) => a - b);
    this.trees = Object.fromEntries(Object.entries(scene.trees).map(([name, nodes]) => [name, grown(nodes, scene.themes)]));
    this.findDocuments = searcher(() => scene.documents.map(({ doi, title, text, columns }) => [doi, title, text, ...Object.values(columns)].join("\n")));
    this.findPhrases = searcher(() => scene.phrases.map((spellings) => spellings.join("\n")));
    this.stage = new Stage({
      name: `The map of ${scene.title}. The arrow keys move it, and the panel after it lists all that it shows.`,
      movable: true,
      draw: (pen) => drawMap(pen, this),
      onClick: (pixels) => this.#click(this.#choiceAt(pixels)),
      onHover: (pixels) => this.hover(pixels && this.#choiceAt(pixels)),
      onEscape: () => this.back(),
      pointAt: () => this.pointOf(this.selected),
      onDrawn,
    });
    this.stage.view = this;
    this.#restore(scene.kept ?? {});
  }

  get nodes() {
    return this.trees[this.view];
  }

  // All that brings this view back. An edit renumbers themes and phrases, so they go by a document and by their text.
  get kept() {
    const trail = this.trail.map(({ selected }) => this.#described(selected));
    return { view: this.view, query: this.query, byYear: this.byYear, camera: this.stage.camera.place, edits: this.scene.edits, papers: this.scene.documents.length, selected: this.#described(this.selected), trail };
  }

  #described({ kind, number }) {
    const theme = kind === "theme" && this.scene.themes[number];
    return theme ? { kind, document: theme.members[0], depth: this.pathTo(number).length } : { kind, number, text: kind === "phrase" && this.scene.phrases[number][0] };
  }

  #choiceOf(described) {
    const { documents, phrases, groups } = this.scene;
    const number = {
      theme: () => this.pathTo(documents[described.document]?.theme ?? 0).slice(0, described.depth).at(-1),
      phrase: () => phrases.findIndex((spellings) => spellings.includes(described.text)),
      group: () => groups[described.number] && described.number,
    }[described.kind]?.() ?? (["document", "strays", "new"].includes(described.kind) ? described.number : -1);
    return number >= 0 ? { kind: described.kind, number } : HOME;
  }

  #restore({ view = "themes", query = "", byYear = false, camera, edits, papers, selected = {}, trail = [] }) {
    // Screening renumbers the documents, by which a choice is known.
    if (papers && papers !== this.scene.documents.length) return this.change({ view, query, byYear });
    Object.assign(this.stage.camera, camera);
    this.trail = trail.map((described) => ({ selected: this.#choiceOf(described), scroll: 0 }));
    this.change({ view, query, byYear, selected: this.#choiceOf(selected) });
    if (camera && edits !== this.scene.edits && this.selected.kind === "theme") this.centre(this.selected);
  }

  // A theme and those above it, from the top down, without the collection.
  pathTo(theme) {
    return theme > 0 ? [...this.pathTo(this.scene.themes[theme].parent), theme] : [];
  }

  nodeOf({ kind, number }) {
    const own = kind === "theme" && this.view === "vocabulary" ? this.scene.themes[number].top : number;
    return this.nodes.find((node) => node.kind === kind && node.number === own);
  }

  // A fork is best seen from among its branches.
  pointOf(choice) {
    if (choice.kind === "document") return this.view === "themes" ? this.scene.documents[choice.number].point : undefined;
    const node = this.nodeOf(choice);
    const fork = node?.kind === "theme" && node.parent >= 0 && !node.radius && node.children.length > 0;
    return fork ? einsteinMidpoint(node.children.map(({ point }) => point)) : node?.point;
  }

  change(changes) {
    Object.assign(this, changes);
    if ("query" in changes) Object.assign(this, { matches: this.findDocuments(this.query), phraseMatches: this.findPhrases(this.query) });
    if ("view" in changes) this.labels.forget();
    this.lit = this.#lit();
    this.stage.redraw();
    this.onChange();
  }

  choose(selected, scroll = 0) {
    if (same(selected, this.selected)) return;
    this.trail = same(selected, HOME) ? [] : [...this.trail, { selected: this.selected, scroll }];
    this.change({ selected, scroll: 0, hovered: null });
  }

  back() {
    const before = this.trail.pop() ?? { selected: HOME, scroll: 0 };
    const moved = this.selected.kind === "theme";
    this.change({ ...before, hovered: null });
    if (moved && before.selected.kind === "theme") this.centre(before.selected);
  }

  centre(choice) {
    this.labels.forget();
    this.stage.glideTo(this.pointOf(choice) ?? ORIGIN, { upright: true });
  }

  hover(hovered) {
    if (!same(hovered, this.hovered)) this.stage.redraw();
    this.hovered = hovered;
    return Boolean(hovered);
  }

  // The documents that stand out, or null if all do. Opening one of them leaves the others lit.
  #lit() {
    const choices = [...this.trail.map(({ selected }) => selected), this.selected];
    const { kind, number } = choices.findLast((choice) => choice.kind !== "document") ?? HOME;
    if (kind === "phrase") return new Set(this.documentsOf[number]);
    if (kind === "group") return new Set(this.scene.groups[number].members);
    if (kind === "strays") return new Set([...this.scene.documents.keys()].filter((own) => this.scene.documents[own].stray));
    if (kind === "new") return new Set([...this.scene.documents.keys()].filter((number) => this.scene.documents[number].isNew));
    return this.matches;
  }

  #click(choice) {
    if (!choice) return;
    this.choose(choice, this.scrolled?.());
    if (choice.kind === "theme") this.centre(choice);
  }

  // A name wins over the dots beneath it, and a dot over its circle, unless the dots are too small to aim at.
  #choiceAt(pixels) {
    const { cards, spots, circles } = this.drawn;
    const named = [...cards, ...this.labels.placed].find(({ box }) => inBox(box, pixels));
    if (named) return named.choice;
    const gap = ({ circle }) => norm(subtract(circle, pixels)) - circle[2];
    const nearest = spots.reduce((best, spot) => (gap(spot) < gap(best) ? spot : best), spots[0]);
    const circle = circles.find((each) => gap(each) < 0);
    const { kind, number } = (nearest && gap(nearest) < (circle ? PICK_PIXELS / 2 : PICK_PIXELS) ? nearest : circle) ?? {};
    return kind ? { kind, number } : null;
  }
}

// Each node with its children, its branch as points, and the colour of the theme that it hangs from.
function grown(given, themes) {
  const nodes = given.map((node) => ({ ...node, children: [] }));
  for (const node of nodes.slice(1)) {
    nodes[node.parent].children.push(node);
    node.branch = geodesic(nodes[node.parent].point, node.point, BRANCH_STEPS);
  }
  const paint = (node, above) => {
    node.theme = node.kind === "theme" ? node.number : above;
    node.colour = themes[node.theme].colour;
    node.children.forEach((child) => paint(child, node.theme));
  };
  paint(nodes[0]);
  return nodes;
}
