// A canvas that follows its box and the page's theme, and draws at most once a frame.
//
// Options: `name` describes it; `draw(pen)` paints it; `movable` lets a drag translate it; `handles()` lists
// { point, moveTo }; `onClick(pixels)`, `onHover(pixels)` and `pointAt(pixels)` pick things, and `onEscape()` lets go;
// `onDrawn()` follows each frame.

import { Camera } from "./camera.js";
import { CanvasPainter } from "./canvas_painter.js";
import { element } from "./dom.js";
import { listen } from "./gestures.js";
import { Pen } from "./pen.js";
import { themeOf } from "./theme.js";

const GLIDE_MS = 600;

export class Stage {
  camera = new Camera();
  canvas = element("canvas");
  element = element("div.stage", this.canvas);
  #requested = false;
  #glide = null;

  constructor(options) {
    this.options = options;
    Object.assign(this.canvas, { role: "img", ariaLabel: options.name, tabIndex: 0, stage: this });
    listen(this);
    new ResizeObserver(() => this.redraw()).observe(this.element);
    document.fonts.ready.then(() => this.redraw());
  }

  redraw() {
    if (this.#requested) return;
    this.#requested = true;
    requestAnimationFrame((now) => {
      this.#requested = false;
      this.#glide?.(now);
      this.#drawNow();
    });
  }

  glideTo(point, { upright = false } = {}) {
    const approach = upright ? this.camera.approachUpright(point) : this.camera.approach(point);
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 1 : GLIDE_MS;
    let start;
    this.#glide = (now) => {
      start ??= now;
      const time = Math.min((now - start) / duration, 1);
      approach(time * time * (3 - 2 * time));
      if (time < 1) this.redraw();
      else this.stopGliding();
    };
    this.redraw();
  }

  stopGliding() {
    this.#glide = null;
  }

  reset() {
    this.stopGliding();
    this.camera.reset();
    this.redraw();
  }

  paint(painter) {
    this.options.draw(new Pen(painter, this.camera, this.theme));
  }

  #drawNow() {
    const { clientWidth: width, clientHeight: height } = this.element;
    if (!width || !height) return;
    Object.assign(this.camera, { width, height });
    const size = { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) };
    if (this.canvas.width !== size.width || this.canvas.height !== size.height) Object.assign(this.canvas, size);
    this.theme = themeOf(this.element);
    this.paint(new CanvasPainter(this.canvas, this.theme.font, devicePixelRatio));
    this.options.onDrawn?.();
  }
}
