// Saves a stage as it looks now, with a caption that says what is exact, or as a page that opens on the same view.

import { CanvasPainter } from "../canvas_painter.js";
import { button, element } from "../dom.js";
import { SvgPainter } from "../svg_painter.js";

const PNG_SCALE = 3;
const LINE = 16;

function download(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function sheet(stage, caption) {
  const { camera, theme } = stage;
  const style = { size: 12, fill: theme.soft, align: "left" };
  const ruler = new CanvasPainter(document.createElement("canvas"), theme.font, 1);
  const lines = [""];
  for (const word of caption.split(" ")) {
    if (ruler.measure(lines.at(-1) + word, style) > camera.width - 16) lines.push("");
    lines.push(`${lines.pop()}${word} `);
  }
  const [width, height] = [camera.width, camera.height + LINE * (lines.length + 1)];
  const paper = (painter, top) => painter.paths([[[0, top], [width, top], [width, height], [0, height]]], { fill: theme.paper });
  function paint(painter) {
    paper(painter, 0);
    stage.paint(painter);
    paper(painter, camera.height);
    lines.forEach((line, row) => painter.text(line.trim(), [4, camera.height + LINE * (row + 1)], style));
  }
  return { width, height, paint };
}

function saveSvg(stage, caption, name) {
  const { width, height, paint } = sheet(stage, caption);
  const painter = new SvgPainter(width, height, stage.theme.font);
  paint(painter);
  download(new Blob([String(painter)], { type: "image/svg+xml" }), `${name}.svg`);
}

function savePng(stage, caption, name) {
  const { width, height, paint } = sheet(stage, caption);
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * width, height: PNG_SCALE * height });
  paint(new CanvasPainter(canvas, stage.theme.font, PNG_SCALE));
  canvas.toBlob((blob) => download(blob, `${name}.png`));
}

// `page` is what stands before and after the scene in an HTML file. A file has none, and need not save itself.
export function saveButtons(stage, { name, caption, page, scene }) {
  const saveHtml = () => {
    const json = JSON.stringify(scene()).replaceAll("<", "\\u003c");
    download(new Blob([page[0], json, page[1]], { type: "text/html" }), `${name}.html`);
  };
  return element(
    "div.segmented",
    button("SVG", () => saveSvg(stage, caption(), name), "Save as SVG"),
    button("PNG", () => savePng(stage, caption(), name), "Save as PNG"),
    page && button("HTML", saveHtml, "Save as HTML"),
  );
}
