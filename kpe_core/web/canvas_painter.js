// Paints on a canvas. svg_painter.js has the same methods, so that an export is drawn by the code that draws the screen.
// A style may have fill, stroke, width, dash and alpha; a text's also size, weight, align and halo.

// Arabic or Hebrew runs right to left as a whole, with its commas, digits and ellipsis.
export const inOwnDirection = (text) => (/[\u0590-\u08ff]/.test(text) ? `\u2068${text}\u2069` : text);

export class CanvasPainter {
  constructor(canvas, font, pixelRatio) {
    this.font = font;
    this.context = canvas.getContext("2d");
    this.context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
    this.context.clearRect(0, 0, canvas.width, canvas.height);
    Object.assign(this.context, { lineJoin: "round", textBaseline: "middle" });
  }

  // Circles [x, y, radius] of one style. Filling them one by one is faster than filling one path of thousands.
  circles(circles, style) {
    this.#use(style);
    for (const [x, y, radius] of circles) {
      this.context.beginPath();
      this.context.arc(x, y, radius, 0, 2 * Math.PI);
      this.#paint(style);
    }
  }

  // The same, for circles so small that squares look no different and take a fraction of the time.
  specks(circles, style) {
    this.#use(style);
    for (const [x, y, radius] of circles) this.context.fillRect(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius);
  }

  // A box with round corners.
  card({ left, top, right, bottom }, corner, style) {
    this.#use(style);
    this.context.beginPath();
    this.context.roundRect(left, top, right - left, bottom - top, corner);
    this.#paint(style);
  }

  // Lines or polygons of one style, each a list of [x, y].
  paths(paths, style) {
    this.#use(style);
    this.context.beginPath();
    for (const path of paths) {
      this.context.moveTo(path[0][0], path[0][1]);
      for (let step = 1; step < path.length; step++) this.context.lineTo(path[step][0], path[step][1]);
      if (style.fill) this.#paint(style), this.context.beginPath();
    }
    this.#paint(style);
  }

  shadedCircle([x, y, radius], inner, outer) {
    const fill = this.context.createRadialGradient(x, y, 0, x, y, radius);
    fill.addColorStop(0.15, inner);
    fill.addColorStop(1, outer);
    this.circles([[x, y, radius]], { fill });
  }

  text(text, [x, y], style) {
    this.#use({ ...style, stroke: style.halo, width: style.size / 4 });
    this.#useFont(style);
    this.context.textAlign = style.align ?? "center";
    if (style.halo) this.context.strokeText(inOwnDirection(text), x, y);
    this.context.fillText(inOwnDirection(text), x, y);
  }

  measure(text, style) {
    this.#useFont(style);
    return this.context.measureText(text).width;
  }

  #useFont({ size, weight = 400 }) {
    this.context.font = `${weight} ${size}px ${this.font}`;
  }

  #use({ fill = "transparent", stroke = "transparent", width = 1, dash = [], alpha = 1 }) {
    Object.assign(this.context, { fillStyle: fill, strokeStyle: stroke, lineWidth: width, globalAlpha: alpha });
    this.context.setLineDash(dash);
  }

  #paint({ fill, stroke }) {
    if (fill) this.context.fill();
    if (stroke) this.context.stroke();
  }
}
