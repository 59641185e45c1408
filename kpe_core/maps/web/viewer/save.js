// Saves a stage as it looks now, with a caption that says what is exact.

import { CanvasPainter } from "../canvas_painter.js";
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

export function saveSvg(stage, caption) {
  const { width, height, paint } = sheet(stage, caption);
  const painter = new SvgPainter(width, height, stage.theme.font);
  paint(painter);
  download(new Blob([String(painter)], { type: "image/svg+xml" }), "disk.svg");
}

export function savePng(stage, caption) {
  const { width, height, paint } = sheet(stage, caption);
  const canvas = Object.assign(document.createElement("canvas"), { width: PNG_SCALE * width, height: PNG_SCALE * height });
  paint(new CanvasPainter(canvas, stage.theme.font, PNG_SCALE));
  canvas.toBlob((blob) => download(blob, "disk.png"));
}
