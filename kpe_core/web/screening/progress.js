// How far screening has come, and whether it may stop.

import { counted, element } from "../dom.js";

const SVG = "http://www.w3.org/2000/svg";
let isRuleOpen = false;

export function progressOf({ progress, only_kept: onlyKept }, act) {
  const { papers, kept, dropped, unread, unmatched } = progress;
  const number = (count) => count.toLocaleString("en");
  const box = Object.assign(element("input"), { type: "checkbox", checked: onlyKept });
  box.onclick = (event) => {
    event.preventDefault(); // It is ticked by the next scene.
    act("only kept", !onlyKept);
  };
  return [
    element("h3", `${number(kept + dropped)} of ${counted(papers, "paper")} decided`),
    Object.assign(element("progress"), { max: papers, value: kept + dropped, ariaLabel: "Papers decided" }),
    element("p.soft", `${number(kept)} kept, ${number(dropped)} dropped`, unread > 0 && ` (${number(unread)} unread, by theme)`, "."),
    unmatched > 0 && element("p.note", `${counted(unmatched, "earlier decision is", "earlier decisions are")} about papers that this search does not have.`),
    progress.read > 1 && kept > 0 && curveOf(progress),
    element(progress.may_stop ? "p.advice.met" : "p.advice", progress.advice),
    ruleOf(progress),
    (kept > 0 || onlyKept) && element("label", box, "Map and export only the kept papers"),
  ];
}

// The kept papers against the papers read. It levels off when few relevant ones are left.
function curveOf({ kept_at: keptAt, read }) {
  const steps = keptAt.map((place, earlier) => `H${place}V${keptAt.length - earlier - 1}`).join("");
  const [drawing, line] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  line.setAttribute("d", `M0,${keptAt.length}${steps}H${read}`);
  drawing.setAttribute("viewBox", `0 0 ${read} ${keptAt.length}`);
  drawing.setAttribute("preserveAspectRatio", "none");
  drawing.ariaHidden = "true";
  drawing.append(line);
  const since = read - keptAt.at(-1);
  return element("div.curve", drawing, element("p.note", `Kept papers as you read. ${since ? `None in the last ${since.toLocaleString("en")}.` : ""}`));
}

function ruleOf({ claim, assumptions, sample }) {
  const rule = element(
    "details",
    element("summary", "The stopping rule and its assumptions"),
    element("p", `The hypergeometric test of Callaghan and Müller-Hansen (2020) is met when ${claim}.`),
    element("ul", assumptions.map((assumption) => element("li", assumption))),
    element("p", `It rests on the ${counted(sample, "paper")} that the ranking proposed. It starts again when the search is updated or a theme is restored.`),
  );
  rule.open = isRuleOpen;
  rule.ontoggle = () => (isRuleOpen = rule.open);
  return rule;
}
