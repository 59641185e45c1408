// A document's text with its keyphrases marked, and the words of a search underlined.

import { element } from "./dom.js";
import { matchPattern } from "./search.js";

// `spans` count code points in the title and the text together. Returns the nodes of the title, and of a part of the text.
export function marker({ title, text }, spans, query) {
  const characters = [...(title ? `${title}\n\n${text}` : text)];
  const start = title ? [...title].length + 2 : 0;
  const ordered = spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]);
  const wanted = matchPattern(query);

  function underlined(from, to) {
    const piece = characters.slice(from, to).join("");
    return wanted ? piece.split(wanted).map((part, place) => (place % 2 ? element("u", part) : part)) : [piece];
  }

  function marked(from, to) {
    const nodes = [];
    let done = from;
    for (const [first, last] of ordered) {
      if (first < done || last > to) continue;
      nodes.push(...underlined(done, first), element("mark", underlined(first, last)));
      done = last;
    }
    return [...nodes, ...underlined(done, to)];
  }

  return {
    length: characters.length - start,
    title: () => marked(0, start - 2),
    text: (from = 0, to = Infinity) => marked(start + from, start + to),
  };
}
