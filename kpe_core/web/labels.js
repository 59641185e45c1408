// Places labels so that none overlaps another or a labelled dot. One that finds no room is left out.

import { add, polar, subtract, times } from "./geometry.js";

const GAPS = [3, 14, 30, 52, 80, 115];
const TURNS = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6].map((turn) => (turn * Math.PI) / 6);
const SLOTS = GAPS.flatMap((gap) => TURNS.map((turn) => ({ gap, turn })));

export const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
const lean = (value) => Math.max(-1, Math.min(1, 2 * value));

export const boxAround = ([x, y], across, down = across) => ({ left: x - across, right: x + across, top: y - down, bottom: y + down });
export const inBox = (box, pixels) => overlap(box, boxAround(pixels, 0));

export class Labels {
  placed = [];
  #slots = new Map(); // A label keeps its slot while it can, so that labels do not jump about in a drag.

  forget() {
    this.#slots.clear();
  }

  // `labels` are { key, text, pixels, radius, style }, the most important first. `taken` are boxes to keep clear.
  // A label with a `reach` goes no farther than that from its dot.
  draw(pen, labels, { taken = [], most = Infinity } = {}) {
    const { painter, camera, theme } = pen;
    const stage = { left: 0, top: 0, right: camera.width, bottom: camera.height };
    const visible = labels.filter(({ pixels }) => inBox(stage, pixels));
    const dots = visible.slice(0, most).map(({ pixels, radius }) => boxAround(pixels, radius));
    const [texts, leaders] = [[...taken], []];
    const fits = ({ box, trail }) =>
      box.left > 0 && box.top > 0 && box.right < stage.right && box.bottom < stage.bottom &&
      ![texts, dots, leaders].some((boxes) => boxes.some((other) => overlap(box, other))) &&
      !trail.some((spot) => texts.some((other) => overlap(spot, other)));
    this.placed = [];
    for (const label of visible) {
      if (this.placed.length >= most) break;
      const half = [painter.measure(label.text, label.style) / 2 + 2, 0.58 * label.style.size];
      const [x, y] = subtract(label.pixels, camera.centre);
      for (const slot of [this.#slots.get(label.key) ?? SLOTS[0], ...SLOTS]) {
        if (slot.gap > label.reach) continue;
        const place = placeIn(slot, label, half, Math.atan2(y, x), pen.unit);
        if (!fits(place)) continue;
        this.#slots.set(label.key, slot);
        this.placed.push({ ...label, ...place });
        texts.push(place.box);
        leaders.push(...place.trail);
        break;
      }
    }
    const lines = this.placed.filter(({ trail }) => trail.length).map(({ leader }) => leader);
    painter.paths(lines, { stroke: theme.soft, width: 0.7, alpha: 0.7 });
    for (const { text, middle, style } of this.placed) painter.text(text, middle, style);
  }
}

function placeIn({ gap, turn }, { pixels, radius }, half, outward, unit) {
  const way = polar(1, outward + turn);
  const along = (length) => add(pixels, times(length, way));
  const end = along(1.3 * radius + gap * unit);
  const middle = add(end, [lean(way[0]) * half[0], lean(way[1]) * half[1]]);
  const trail = [];
  for (let length = radius + 6; length < radius + gap * unit; length += 8) trail.push(boxAround(along(length), 1));
  return { middle, box: boxAround(middle, ...half), trail, leader: [along(radius + 1), end] };
}

// A label for a point of the disk.
export function labelAt(pen, point, text, { radius = 8, size = 15, key = text, ...style } = {}) {
  return { key, text, pixels: pen.camera.at(point), radius: radius * pen.unit, style: pen.type(size, style) };
}
