// Colours for light and dark pages, all safe for colour-blind viewers: Okabe and Ito's set, and viridis.

const VIRIDIS = [
  [68, 1, 84], [70, 50, 126], [54, 92, 141], [39, 127, 142], [31, 161, 135], [74, 193, 109], [160, 218, 57], [253, 231, 37],
];

function viridis(share) {
  const place = Math.min(Math.max(share, 0), 1) * (VIRIDIS.length - 1);
  const low = Math.min(Math.floor(place), VIRIDIS.length - 2);
  const mixed = VIRIDIS[low].map((value, part) => Math.round(value + (place - low) * (VIRIDIS[low + 1][part] - value)));
  return `rgb(${mixed})`;
}

// On either ground, a higher value stands out more.
const LIGHT = {
  ink: "#1b2030", soft: "#59627a", faint: "#98a2b8", grid: "#a9b6d3", rim: "#44557f", inner: "#ffffff", outer: "#e1e9f8",
  ground: "#ffffff", tint: 0.1,
  blue: "#0072b2", orange: "#d55e00", green: "#00875f", pink: "#b8548c",
  categories: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#332288", "#8a8000"],
  scale: (share) => viridis(0.8 * (1 - share)),
};
const DARK = {
  ink: "#eef1f8", soft: "#a7b1c9", faint: "#66718f", grid: "#4a5a88", rim: "#93a8dc", inner: "#1d2749", outer: "#0c1122",
  ground: "#131a27", tint: 0.13,
  blue: "#56b4e9", orange: "#f5a623", green: "#2fc99a", pink: "#e394c0",
  categories: ["#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#e8690f", "#2f7fd0", "#f0e442", "#e8e8e8"],
  scale: (share) => viridis(0.25 + 0.75 * share),
};

export function themeOf(element) {
  const style = getComputedStyle(element);
  const [red, green, blue] = style.color.match(/[\d.]+/g).map(Number);
  const dark = red + green + blue > 384;
  const paper = style.getPropertyValue("--st-background-color").trim();
  return { ...(dark ? DARK : LIGHT), paper, font: style.fontFamily };
}
