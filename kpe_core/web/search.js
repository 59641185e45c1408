// Boolean search, whatever the case and the accents. `collection/screening/query.py` does the same in Python.
//
// Terms side by side must all occur. OR binds more tightly, as in Scopus. An open bracket or quote closes at the end.

export const SEARCH_HELP = 'Every word must occur, whole or as its plural. Use OR, NOT, (brackets), "quotes" for a phrase, and * for any ending, as in therap*.';

const TOKEN = /["“”][^"“”]*["“”]?|[()]|[^\s"“”()]+/g;
const DEEPEST = 50;
// A letter or a digit, but not of a script that puts no spaces between words.
const LETTER = String.raw`(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}])[\p{L}\p{N}])`;
const BOUNDARY = `(?!(?<=${LETTER})${LETTER})`;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[\s\p{Pd}]+/gu, " ").replace(/[‘’]/g, "'").toLowerCase();
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// The regular expression of a folded word or phrase, which takes the last word's regular English plural too.
function sourceOf(phrase) {
  let source = phrase.split(/\*+/).map(escaped).join(`${LETTER}*`);
  if (/[b-df-hj-np-tv-z]y$/.test(phrase)) source = `${source.slice(0, -1)}(?:y|ies)`;
  else if (/[a-z]{2}$/.test(phrase)) source += /([sxz]|[cs]h)$/.test(phrase) ? "(?:es)?" : "s?";
  return BOUNDARY + source + BOUNDARY;
}

// Returns { test, sources }: a test of a folded text, or null for no query, and the terms that are not under a NOT.
function parsed(query) {
  const tokens = (query.match(TOKEN) ?? []).reverse();
  const sources = [];
  const take = (token) => tokens.at(-1) === token && tokens.pop();
  const joined = (combine, tests) => {
    const present = tests.filter(Boolean);
    return present.length ? (text) => present[combine]((test) => test(text)) : null;
  };

  function term(token, negated) {
    const phrase = folded(token).replace(/^["“”.,:;!?' ]+|["“”.,:;!?' ]+$/g, "");
    if (!/[\p{L}\p{N}]/u.test(phrase)) return null;
    const pattern = new RegExp(sourceOf(phrase), "u");
    const [stem] = phrase.replace(/y$/, "").split("*").sort((a, b) => b.length - a.length);
    if (!negated) sources.push(pattern.source);
    return (text) => text.includes(stem) && pattern.test(text);
  }

  function operand(depth, negated) {
    let inverted = false;
    while (take("NOT")) inverted = !inverted;
    if (!tokens.length || [")", "AND", "OR"].includes(tokens.at(-1))) return null;
    const token = tokens.pop();
    const test = token === "(" && depth < DEEPEST ? allOf(depth + 1, negated !== inverted) : term(token, negated !== inverted);
    return test && inverted ? (text) => !test(text) : test;
  }

  function anyOf(depth, negated) {
    const tests = [operand(depth, negated)];
    while (take("OR")) tests.push(operand(depth, negated));
    return joined("some", tests);
  }

  function allOf(depth, negated) {
    const tests = [];
    while (tokens.length) {
      if (![")", "AND", "OR"].includes(tokens.at(-1))) tests.push(anyOf(depth, negated));
      else if (tokens.pop() === ")" && depth) break;
    }
    return joined("every", tests);
  }

  return { test: allOf(0, false), sources };
}

// For `split`: finds the words of a query in a text as it is written. Null for no query.
export function matchPattern(query) {
  const { sources } = parsed(query);
  return sources.length ? new RegExp(`(${sources.join("|").replaceAll(" ", String.raw`[\s\p{Pd}]+`)})`, "iu") : null;
}

// `texts()` is called once, at the first search. Returns query -> the numbers of the texts, or null for no query.
export function searcher(texts) {
  let plain;
  return (query) => {
    const { test } = parsed(query);
    if (!test) return null;
    plain ??= texts().map(folded);
    return new Set([...plain.keys()].filter((number) => test(plain[number])));
  };
}
