// Finds the texts that have every word of a query, whatever the case and the accents. Quotes keep words together.

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s\p{Pd}]+/gu, " ").replace(/[‘’]/g, "'").toLowerCase();

export const termsOf = (query) => [...query.matchAll(/["“”]([^"“”]+)["“”]?|[^\s"“”]+/g)].map((found) => found[1] ?? found[0]);

// `texts()` is called once, at the first search. Returns query -> the numbers of the texts, or null for no query.
export function searcher(texts) {
  let plain;
  return (query) => {
    const terms = termsOf(query).map((term) => folded(term).trim()).filter(Boolean);
    if (!terms.length) return null;
    plain ??= texts().map(folded);
    return new Set([...plain.keys()].filter((number) => terms.every((term) => plain[number].includes(term))));
  };
}
