// A picture on a stage, with what is selected, searched for and labelled in it.

import { ORIGIN, distance, norm, subtract } from "../geometry.js";
import { Labels, inBox } from "../labels.js";
import { KLEIN, PLANE, POINCARE, radial } from "../projections.js";
import { searcher } from "../search.js";
import { Stage } from "../stage.js";
import { byColumn, byScore, columnNames, groupingColumn } from "./colouring.js";
import { drawCorpus } from "./draw_corpus.js";
import { drawDocument } from "./draw_document.js";
import { drawTree } from "./draw_tree.js";

const PICK_PIXELS = 12;
const YEAR = "year";
const reachOf = (points) => 1.06 * Math.max(0.1, ...points.map((point) => distance(ORIGIN, point)));

export class View {
  selected = null;
  hovered = null;
  matches = null;
  query = "";
  layout = 0;
  labels = new Labels();
  onChange = () => {};

  constructor(picture, top, onDrawn) {
    const scene = { ...picture, ...picture.layouts[0] };
    this.picture = picture;
    const farthest = reachOf(scene.points);
    Object.assign(this, { scene, top, reach: farthest / Math.sqrt(scene.curvature) });
    this.projections = [POINCARE, KLEIN, radial(farthest)];
    this.usualColumn = scene.centred ? undefined : Object.keys(scene.palettes ?? {})[0] ?? groupingColumn(scene.marks);
    this.column = this.usualColumn;
    this.colouring = scene.centred ? byScore(scene.marks) : byColumn(scene.marks, this.column, scene.palettes);
    this.find = searcher(() => scene.marks.map(({ text, whole = "", columns = {} }) => [text, whole, ...Object.values(columns)].join("\n")));
    this.stage = new Stage({
      name: `The Poincaré disk of ${scene.title}. The arrow keys move it, and the panel after it lists what it shows.`,
      movable: true,
      draw: (pen) => (scene.tree ? drawTree : scene.centred ? drawDocument : drawCorpus)(pen, this),
      onClick: (pixels) => this.change({ selected: this.#markAt(pixels) }),
      onHover: (pixels) => this.#hover(pixels && this.#markAt(pixels)),
      pointAt: (pixels) => scene.points[this.selected ?? this.#markAt(pixels)],
      onEscape: () => this.change({ selected: null }),
      onDrawn,
    });
    this.stage.view = this;
    if (scene.keeps === "links") this.stage.camera.projection = this.projections[2]; // In Poincaré's model, most points would be on the rim.
    if (picture.kept) this.#restore({ ...this.kept, ...picture.kept });
  }

  // All that brings this view back.
  get kept() {
    const { selected, query, top, layout, column = null, stage } = this;
    return { selected, query, top, layout, column, byYear: column === YEAR, projection: this.projections.indexOf(stage.camera.projection), camera: stage.camera.place };
  }

  // `byYear` may come from the collection's map, and then overrules the column that this view had.
  #restore({ selected, query, top, layout, column, byYear, projection, camera }) {
    if (byYear && columnNames(this.scene.marks).includes(YEAR)) column = YEAR;
    else if (column === YEAR) column = this.usualColumn;
    this.layOut(layout);
    this.search(query);
    if (!this.scene.centred) this.colourBy(columnNames(this.scene.marks).includes(column) ? column : undefined);
    Object.assign(this.stage.camera, camera, { projection: this.projections[projection] ?? PLANE });
    Object.assign(this, { selected, top });
  }

  colourBy(column) {
    this.change({ column, colouring: byColumn(this.scene.marks, column, this.scene.palettes) });
  }

  change(changes) {
    Object.assign(this, changes);
    this.stage.redraw();
    this.onChange();
  }

  project(projection) {
    this.stage.camera.projection = projection;
    this.labels.forget();
    this.change({});
  }

  layOut(number) {
    const { exact, inexact, layouts } = this.picture;
    Object.assign(this.scene, { exact, inexact }, layouts[(this.layout = number)]);
    const model = this.projections.indexOf(this.stage.camera.projection); // After the plane it is -1, the last.
    this.projections[2] = radial(reachOf(this.scene.points));
    this.stage.camera.flat = !this.scene.centred && number === 1;
    this.project(this.stage.camera.flat ? PLANE : this.projections.at(model));
    this.reset();
  }

  search(query) {
    this.change({ selected: null, query, matches: this.find(query) });
  }

  zoom(factor) {
    const { camera } = this.stage;
    camera.zoomBy(factor, this.selected === null ? undefined : camera.at(this.scene.points[this.selected]));
    this.stage.redraw();
  }

  reset() {
    this.labels.forget();
    this.stage.reset();
  }

  #hover(hovered) {
    if (hovered !== this.hovered) this.stage.redraw();
    this.hovered = hovered;
    return hovered !== null;
  }

  // A label wins over the dots beneath it.
  #markAt(pixels) {
    const label = this.labels.placed.find(({ box }) => inBox(box, pixels));
    if (label) return label.key;
    const gaps = this.scene.points.map((point) => norm(subtract(this.stage.camera.at(point), pixels)));
    const least = Math.min(...gaps);
    return least < PICK_PIXELS ? gaps.indexOf(least) : null;
  }
}
