// Paints into an SVG document, with the methods of canvas_painter.js.

import { CanvasPainter, inOwnDirection } from "./canvas_painter.js";

const ANCHORS = { left: "start", center: "middle", right: "end" };
const NOT_IN_XML = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu;
const short = (value) => Number(value.toFixed(3));

function node(parent, tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, typeof value === "number" ? short(value) : value);
  }
  parent?.append(made);
  return made;
}

export class SvgPainter {
  constructor(width, height, font) {
    const style = { "font-family": font, "stroke-linejoin": "round" };
    this.svg = node(null, "svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...style });
    this.ruler = new CanvasPainter(document.createElement("canvas"), font, 1);
  }

  circles(circles, style) {
    const group = this.#group(style);
    for (const [cx, cy, r] of circles) node(group, "circle", { cx, cy, r });
  }

  specks(circles, style) {
    this.circles(circles, style);
  }

  card({ left, top, right, bottom }, rx, style) {
    node(this.#group(style), "rect", { x: left, y: top, width: right - left, height: bottom - top, rx });
  }

  paths(paths, style) {
    const d = paths.map((path) => `M${path.map((point) => point.map((value) => value.toFixed(1))).join("L")}`).join("");
    if (d) node(this.#group(style), "path", { d });
  }

  shadedCircle(circle, inner, outer) {
    const gradient = node(this.svg, "radialGradient", { id: "shade" });
    node(gradient, "stop", { offset: 0.15, "stop-color": inner });
    node(gradient, "stop", { offset: 1, "stop-color": outer });
    this.circles([circle], { fill: "url(#shade)" });
  }

  // The length is fixed, so that labels do not overlap where the font is missing.
  text(text, [x, y], style) {
    const group = this.#group({ ...style, stroke: style.halo, width: style.size / 4 });
    node(group, "text", {
      x,
      y: y + 0.32 * style.size,
      "font-size": style.size,
      "font-weight": style.weight,
      "text-anchor": ANCHORS[style.align ?? "center"],
      "paint-order": "stroke",
      textLength: this.measure(text, style),
      lengthAdjust: "spacingAndGlyphs",
    }).textContent = inOwnDirection(text.replace(NOT_IN_XML, "\ufffd"));
  }

  measure(text, style) {
    return this.ruler.measure(text, style);
  }

  toString() {
    return new XMLSerializer().serializeToString(this.svg);
  }

  #group({ fill = "none", stroke, width, dash, alpha }) {
    return node(this.svg, "g", { fill, stroke, "stroke-width": width, "stroke-dasharray": dash?.join(" "), opacity: alpha });
  }
}
