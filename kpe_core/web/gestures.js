// Pointer and keyboard input of a stage. A drag moves a handle if it starts on one, and otherwise the whole picture.
// Two fingers zoom it as they spread, and carry it as they move.

import { ORIGIN, add, mean, norm, subtract, times } from "./geometry.js";
import { carrying, compose, inverse, move } from "./motion.js";

const CLICK_PIXELS = 4;
const HANDLE_PIXELS = 22;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

export const HINT = "Drag to move, click to select, double-click to centre; pinch or Ctrl + wheel to zoom. Keys: arrows, + and −, 0 to reset.";

export function listen(stage) {
  const { canvas, camera, options } = stage;
  const pixelsOf = (event) => [event.offsetX, event.offsetY];
  const handles = () => options.handles?.() ?? [];
  const fingers = new Map();
  let press = null;
  let keyed = 0;

  function handleAt(pixels) {
    const gap = (handle) => norm(subtract(camera.at(handle.point), pixels));
    return handles().filter((handle) => gap(handle) < HANDLE_PIXELS).sort((a, b) => gap(a) - gap(b))[0];
  }

  function drag({ handle, from, motion, shift = camera.shift }, pixels) {
    if (handle) handle.moveTo(move(inverse(camera.motion), camera.under(pixels)));
    else if (camera.flat) camera.shift = add(shift, subtract(pixels, from));
    else if (options.movable) camera.moveTo(compose(carrying(camera.under(from), camera.under(pixels)), motion));
    stage.redraw();
  }

  function pinch(id, pixels) {
    const pair = () => [...fingers.values()].slice(0, 2);
    const before = pair();
    fingers.set(id, pixels);
    const [[from, span], [to, spanNow]] = [before, pair()].map((two) => [mean(two), Math.max(norm(subtract(...two)), 1)]);
    const held = move(inverse(camera.motion), camera.under(from));
    stage.stopGliding();
    camera.zoomBy(spanNow / span, from);
    camera.slide(subtract(to, camera.at(held)));
    // What a slide cannot do, the disk's own translation does.
    if (norm(subtract(from, camera.centre)) < camera.radius) drag({ from: camera.at(held), motion: camera.motion }, to);
    stage.redraw();
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    if (event.isPrimary) fingers.clear();
    fingers.set(event.pointerId, pixelsOf(event));
    press = fingers.size > 1 ? null : { from: pixelsOf(event), handle: handleAt(pixelsOf(event)), dragged: false };
  };
  canvas.onpointermove = (event) => {
    const pixels = pixelsOf(event);
    if (fingers.size > 1 && fingers.has(event.pointerId)) return options.movable && pinch(event.pointerId, pixels);
    if (fingers.has(event.pointerId)) fingers.set(event.pointerId, pixels);
    if (!press) {
      const over = options.onHover?.(pixels);
      canvas.style.cursor = over ? "pointer" : handleAt(pixels) || options.movable ? "grab" : "default";
    } else if (press.dragged || norm(subtract(pixels, press.from)) > CLICK_PIXELS) {
      if (!press.dragged) Object.assign(press, { dragged: true, motion: camera.motion, shift: camera.shift });
      stage.stopGliding();
      canvas.style.cursor = "grabbing";
      drag(press, pixels);
    }
  };
  canvas.onpointerup = (event) => {
    if (press && !press.dragged) options.onClick?.(pixelsOf(event));
    canvas.onpointercancel(event);
  };
  canvas.onpointercancel = (event) => {
    fingers.delete(event.pointerId);
    press = null;
  };
  canvas.onpointerleave = () => options.onHover?.(null);
  canvas.ondblclick = (event) => {
    if (!options.movable) return;
    const pixels = pixelsOf(event);
    stage.glideTo(options.pointAt?.(pixels) ?? move(inverse(camera.motion), camera.under(pixels)));
  };
  // A bare wheel scrolls the page. A pinch on a touchpad arrives with the control key.
  canvas.onwheel = (event) => {
    if (!options.movable || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    camera.zoomBy(Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 120), pixelsOf(event));
    stage.redraw();
  };
  canvas.onkeydown = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " " && handles().length) keyed += 1;
    else if (options.movable && event.key in ZOOMS) camera.zoomBy(ZOOMS[event.key]), stage.redraw();
    else if (options.movable && event.key === "0") stage.reset();
    else if (event.key === "Escape" && options.onEscape) options.onEscape();
    else if (event.key in ARROWS) {
      const handle = handles()[keyed % handles().length];
      const from = handle ? camera.at(handle.point) : camera.pixels(ORIGIN);
      drag({ handle, from, motion: camera.motion }, add(from, times(handle ? 6 : 16, ARROWS[event.key])));
    } else return;
    event.preventDefault();
  };
}
