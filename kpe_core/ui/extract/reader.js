// A ranked table beside its text. Everything that a user wrote goes in as text, never as HTML.

function element(tag, className, ...children) {
  const made = document.createElement(tag)
  if (className) made.className = className
  made.append(...children)
  return made
}

function row(phrase, position) {
  const name = element("td", "phrase", element("button", "", phrase.text))
  if (phrase.shared) name.append(element("span", "shared", "both"))
  const bar = element("span", "bar")
  bar.style.width = `${100 * phrase.bar}%`
  return element(
    "tr",
    phrase.weak ? "weak" : "",
    element("td", "place", String(position + 1)),
    name,
    element("td", "track", bar),
    element("td", "number score", phrase.score),
    element("td", "number", String(phrase.count)),
  )
}

function weakLine(limit) {
  const cell = element("td", "", `Weak from here: under ${limit} likely to be an author's choice`)
  cell.colSpan = 5
  return element("tr", "turn", cell)
}

function table({ phrases, weak }, rows) {
  const titles = [["place", "#"], ["", "Keyphrase"], ["", ""], ["number", phrases[0].measure], ["number", "Count"]]
  const head = element("tr", "", ...titles.map(([className, title]) => element("th", className, title)))
  const turn = phrases.findLastIndex(phrase => !phrase.weak) + 1 // With diversity, weak ones may come earlier too.
  const body = turn < rows.length ? [...rows.slice(0, turn), weakLine(weak), ...rows.slice(turn)] : rows
  return element("table", "", element("thead", "", head), element("tbody", "", ...body))
}

function pane(className, label, ...children) {
  const made = element("section", className, ...children)
  made.setAttribute("aria-label", label)
  made.tabIndex = 0
  return made
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".reader")
  const content = JSON.stringify([data.phrases, data.stretches])
  if (root.content === content) return root.show(data.picked) // Keeps the scroll positions and the focus.
  root.content = content

  const rows = data.phrases.map(row)
  const marks = []
  const text = pane("text", "Highlighted text")
  for (const [part, phrases, leftOut] of data.stretches) {
    if (phrases.length) marks.push({ node: element("mark", "", part), phrases })
    text.append(phrases.length ? marks.at(-1).node : leftOut ? element("span", "left-out", part) : part)
  }
  root.replaceChildren(pane("list", "Keyphrases", table(data, rows)), text)

  function flag(className, position) {
    rows.forEach((node, own) => node.classList.toggle(className, own === position))
    marks.forEach(({ node, phrases }) => node.classList.toggle(className, phrases.includes(position)))
  }

  function pick(position) {
    root.show(position)
    setStateValue("picked", data.phrases[position].text)
  }

  function respond(node, position) {
    node.addEventListener("click", () => pick(position))
    node.addEventListener("pointerenter", () => flag("pointed", position))
    node.addEventListener("pointerleave", () => flag("pointed", -1))
  }

  function scrollToFirst(position) {
    const first = marks.find(({ phrases }) => phrases.includes(position)).node
    text.scrollTo({ top: first.offsetTop - text.clientHeight / 3, behavior: "smooth" })
  }

  rows.forEach((node, position) => {
    respond(node, position)
    node.addEventListener("click", () => scrollToFirst(position))
  })
  marks.forEach(({ node, phrases }) => respond(node, phrases[0]))
  root.show = position => flag("picked", position)
  root.show(data.picked)
}
