// Pointer and keyboard input of a stage. A drag moves a handle if it starts on one, and otherwise the whole picture.

import { ORIGIN, add, norm, subtract, times } from "./geometry.js";
import { carrying, compose, inverse, move } from "./motion.js";

const CLICK_PIXELS = 4;
const HANDLE_PIXELS = 22;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export function listen(stage) {
  const { canvas, camera, options } = stage;
  const pixelsOf = (event) => [event.offsetX, event.offsetY];
  const handles = () => options.handles?.() ?? [];
  let press = null;
  let keyed = 0;

  function handleAt(pixels) {
    const gap = (handle) => norm(subtract(camera.at(handle.point), pixels));
    return handles().filter((handle) => gap(handle) < HANDLE_PIXELS).sort((a, b) => gap(a) - gap(b))[0];
  }

  function drag({ handle, from, motion }, pixels) {
    if (handle) handle.moveTo(move(inverse(camera.motion), camera.under(pixels)));
    else if (options.movable) camera.moveTo(compose(carrying(camera.under(from), camera.under(pixels)), motion));
    stage.redraw();
  }

  canvas.onpointerdown = (event) => {
    if (event.button) return;
    canvas.setPointerCapture(event.pointerId);
    press = { from: pixelsOf(event), handle: handleAt(pixelsOf(event)), dragged: false };
  };
  canvas.onpointermove = (event) => {
    const pixels = pixelsOf(event);
    if (!press) {
      const over = options.onHover?.(pixels);
      canvas.style.cursor = over ? "pointer" : handleAt(pixels) || options.movable ? "grab" : "default";
    } else if (press.dragged || norm(subtract(pixels, press.from)) > CLICK_PIXELS) {
      if (!press.dragged) Object.assign(press, { dragged: true, motion: camera.motion });
      stage.stopGliding();
      canvas.style.cursor = "grabbing";
      drag(press, pixels);
    }
  };
  canvas.onpointerup = (event) => {
    if (press && !press.dragged) options.onClick?.(pixelsOf(event));
    press = null;
  };
  canvas.onpointercancel = () => (press = null);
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
    if (event.key === " " && handles().length) keyed += 1;
    else if (event.key in ARROWS) {
      const handle = handles()[keyed % handles().length];
      const from = handle ? camera.at(handle.point) : camera.pixels(ORIGIN);
      drag({ handle, from, motion: camera.motion }, add(from, times(handle ? 6 : 16, ARROWS[event.key])));
    } else return;
    event.preventDefault();
  };
}
