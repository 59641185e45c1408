// A ranked table beside its text. Everything that a user wrote goes in as text, never as HTML.

const WORD = /[\p{L}\p{N}\p{M}]/u
const CHOICES = [["accepted", "Accept", "✓"], ["rejected", "Reject", "✕"]]

function element(tag, className, ...children) {
  const made = document.createElement(tag)
  if (className) made.className = className
  made.append(...children)
  return made
}

function having(attributes, node) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value)
  return node
}

function row(phrase, correctable) {
  const name = element("td", "phrase", element("button", "name", phrase.text))
  if (phrase.shared) name.append(element("span", "shared", "both"))
  const bar = element("span", "bar")
  bar.style.width = `${100 * (phrase.bar ?? 0)}%`
  const boxes = CHOICES.map(([choice, verb, sign]) =>
    having({ role: "checkbox", title: verb, "aria-label": `${verb} ${phrase.text}` }, element("button", choice, sign)),
  )
  return element(
    "tr",
    phrase.weak ? "weak" : "",
    element("td", "place"),
    name,
    element("td", "number score", element("span", "track", bar), element("span", "", phrase.added ? (phrase.count ? "added" : "not in the text") : phrase.score)),
    element("td", "number count", String(phrase.count)),
    ...(correctable ? [element("td", "choices", ...boxes)] : []),
  )
}

function table({ phrases, measure, weak, preview }, rows) {
  const titles = [["place", "#"], ["", "Keyphrase"], ["number", measure], ["number count", "Count"]]
  if (!preview) titles.push(["choices", "Right?"])
  const head = titles.map(([className, title]) => element("th", className, title))
  // With diversity, weak ones may come earlier too.
  const turn = phrases.findLastIndex(phrase => !phrase.weak && !phrase.added) + 1
  const words = `Weak from here: under ${weak} likely to be chosen`
  const line = element("tr", "turn", having({ colspan: titles.length }, element("td", "", words)))
  const body = phrases[turn]?.weak ? rows.toSpliced(turn, 0, line) : rows
  return element("table", "", element("thead", "", element("tr", "", ...head)), element("tbody", "", ...body))
}

function pane(className, label, ...children) {
  return having({ "aria-label": label, tabindex: 0 }, element("section", className, ...children))
}

// What is selected in `text`, widened to whole words and without the punctuation around them.
function selectedWords(text) {
  const shadow = text.getRootNode()
  const selection = shadow.getSelection?.() ?? document.getSelection()
  const chosen = selection.getComposedRanges?.({ shadowRoots: [shadow] })[0] ?? (selection.rangeCount && selection.getRangeAt(0))
  if (!chosen || chosen.collapsed || !text.contains(chosen.startContainer) || !text.contains(chosen.endContainer)) return ""
  const offset = (node, within) => {
    const before = new Range()
    before.setStart(text, 0)
    before.setEnd(node, within)
    return before.toString().length
  }
  const all = text.textContent
  const inWord = index => WORD.test(all[index] ?? "")
  let [start, end] = [offset(chosen.startContainer, chosen.startOffset), offset(chosen.endContainer, chosen.endOffset)]
  while (start < end && !inWord(start)) start++
  while (start < end && /[\s.,;:!?"”’。，、；：！？،؛]/.test(all[end - 1])) end--
  if (start === end) return ""
  // The browser knows where words end in Chinese, Japanese and Thai too, which have no spaces.
  const words = new Intl.Segmenter(text.lang, { granularity: "word" }).segment(all)
  const last = words.containing(end - 1)
  start = words.containing(start).index
  end = last.index + last.segment.length
  return all.slice(start, end).replace(/\s+/g, " ")
}

function adder(root, longest) {
  const label = "Select words in the text, or type a phrase"
  const input = having({ "aria-label": "Phrase to add", placeholder: label, maxlength: longest }, element("input"))
  root.saving = having({ role: "status" }, element("span", "saving"))
  const form = element("form", "", input, element("button", "", "Add"), root.saving)
  form.addEventListener("submit", event => {
    event.preventDefault()
    if (input.value.trim()) root.choose(input.value, "accepted")
    input.value = ""
    document.getSelection().removeAllRanges()
  })
  input.addEventListener("keydown", event => event.stopPropagation()) // The page has shortcuts of single letters.
  return form
}

function build(root, data) {
  const rows = data.phrases.map(phrase => row(phrase, !data.preview))
  const marks = []
  const text = pane("text", data.preview ? "Text of the preview" : "Highlighted text")
  Object.assign(text, { lang: data.language, dir: "auto" })
  for (const [part, phrases, leftOut] of data.stretches) {
    if (phrases.length) marks.push({ node: having({ tabindex: -1 }, element("mark", "", part)), phrases })
    text.append(phrases.length ? marks.at(-1).node : leftOut ? element("span", "left-out", part) : part)
  }
  const list = pane("list", data.preview ? "Preview" : "Keyphrases", table(data, rows))
  if (!root.side) {
    root.side = element("div", "side", element("section"), ...(data.preview ? [] : [adder(root, data.longest)]))
    root.append(element("section"), root.side)
  }
  for (const [old, made] of [[root.firstChild, list], [root.side.firstChild, text]]) {
    const top = root.shown === data.document ? old.scrollTop : 0
    old.replaceWith(made)
    made.scrollTop = top
  }
  root.shown = data.document

  root.flag = (className, position) => {
    rows.forEach((node, own) => node.classList.toggle(className, own === position))
    marks.forEach(({ node, phrases }) => node.classList.toggle(className, phrases.includes(position)))
  }

  root.mark = (choices, pending) => {
    let place = 0
    rows.forEach((node, position) => {
      node.dataset.choice = choices[position] ?? ""
      node.ariaBusy = pending.has(data.phrases[position].text)
      node.firstChild.textContent = choices[position] === "rejected" ? "" : ++place
      for (const box of node.querySelectorAll("[role=checkbox]")) box.ariaChecked = box.className === choices[position]
    })
    if (root.saving) root.saving.textContent = pending.size ? "Saving…" : ""
    marks.forEach(({ node, phrases }) => node.classList.toggle("off", phrases.every(one => choices[one] === "rejected")))
  }

  function respond(node, position) {
    node.addEventListener("click", ({ target }) => {
      if (target.role === "checkbox") return root.choose(data.phrases[position].text, target.ariaChecked === "true" ? null : target.className)
      const first = node.matches("tr") && marks.find(({ phrases }) => phrases.includes(position))?.node
      if (first) text.scrollTo({ top: first.offsetTop - text.clientHeight / 3, behavior: "smooth" })
      root.flag("picked", position)
      if (!data.phrases[position].added && !data.preview) root.send("picked", data.phrases[position].text)
    })
    for (const name of ["pointerenter", "focusin"]) node.addEventListener(name, () => root.flag("pointed", position))
    for (const name of ["pointerleave", "focusout"]) node.addEventListener(name, () => root.flag("pointed", -1))
  }

  rows.forEach(respond)
  marks.forEach(({ node, phrases }) => respond(node, phrases[0]))
  text.ariaDescription = "The left and right arrows move among the phrases, and Enter chooses one."
  text.addEventListener("keydown", event => {
    const at = marks.findIndex(({ node }) => node === event.target)
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key]
    if (step && !event.shiftKey) marks.at((Math.max(at, -(step > 0)) + step) % marks.length)?.node.focus()
    else if (event.key === "Enter" && at >= 0) event.target.click()
  })
}

export default function ({ data, parentElement, setStateValue }) {
  const root = parentElement.querySelector(".reader")
  // Choices that the server has not confirmed outlive a reload of the tab, and are then sent again.
  const unsentKey = `kpe.unsent.${data.document}`
  const isNew = !root.log || root.log.document !== data.document
  if (isNew) root.log = { id: Math.random(), document: data.document, changes: JSON.parse(sessionStorage.getItem(unsentKey) ?? "[]") }

  // A choice shows as done only once the server has stored it.
  function showChoices() {
    const pending = root.log.changes.slice(data.taken?.[0] === root.log.id ? data.taken[1] : 0)
    if (pending.length) sessionStorage.setItem(unsentKey, JSON.stringify(pending))
    else sessionStorage.removeItem(unsentKey)
    root.mark(data.choices, new Map(pending))
  }

  root.send = setStateValue
  root.choose = (phrase, choice) => {
    root.log.changes.push([phrase, choice])
    showChoices()
    setStateValue("log", structuredClone(root.log))
  }
  if (isNew && root.log.changes.length) setTimeout(() => setStateValue("log", structuredClone(root.log)))
  const content = JSON.stringify([data.phrases, data.stretches])
  if (root.content !== content) build(root, data) // Otherwise the focus and the selection stay.
  root.content = content
  root.flag("picked", data.picked)
  showChoices()

  const offerSelection = () => {
    const [words, input] = [selectedWords(root.side.firstChild), root.querySelector("input")]
    if (words && input) input.value = words
  }
  root.listening?.abort()
  root.listening = new AbortController()
  document.addEventListener("selectionchange", offerSelection, { signal: root.listening.signal })
  return () => root.listening.abort()
}
