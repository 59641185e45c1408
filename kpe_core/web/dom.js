// Elements and controls. Strings only ever become text nodes, so nobody's text is read as markup.

// element("p.note", child, ...): null and false children are left out, and arrays are flattened.
export function element(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return parent;
}

export function button(content, onclick, name) {
  const made = Object.assign(element("button", content), { type: "button", onclick });
  return name ? Object.assign(made, { title: name, ariaLabel: name }) : made;
}

// A row of buttons of which one is pressed. `choose(index)` presses one.
export function segmented(name, labels, onchoose, first = 0) {
  const press = (index) => buttons.forEach((each, own) => (each.ariaPressed = String(own === index)));
  const choose = (index) => (press(index), onchoose(index));
  const buttons = labels.map((label, index) => button(label, () => choose(index)));
  press(first);
  return Object.assign(element("div.segmented", buttons), { role: "group", ariaLabel: name, choose });
}

// `show(value)` moves it without calling `oninput`.
export function slider(name, { min, max, step = 1, value, format = String }, oninput) {
  const input = Object.assign(element("input"), { type: "range", min, max, step, ariaLabel: name });
  const shown = element("span.value");
  const show = (now) => ((input.value = now), fill(shown, format(now)));
  input.oninput = () => (show(input.valueAsNumber), oninput(input.valueAsNumber));
  show(value);
  return Object.assign(element("label.slider", element("span", name), input, shown), { show });
}

export function select(name, labels, onchoose, first = 0) {
  const list = element("select", labels.map((label) => element("option", label)));
  Object.assign(list, { ariaLabel: name, selectedIndex: first, onchange: () => onchoose(list.selectedIndex) });
  return element("label", element("span", name), list);
}

// Rows of cells. The first cell of a row names it; the others are numbers.
export function table(rows, head) {
  const row = (cells, tag) => element("tr", cells.map((cell) => element(tag, cell)));
  return element("table", head && row(head, "th"), rows.map((cells) => row(cells, "td")));
}

export const fixed = (value, digits = 2) => value.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
export const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.01 ? 1 : 0)}%`;
export const clipped = (text, length) => ([...text].length > length ? `${[...text].slice(0, length - 1).join("")}…` : text);

// Streamlit takes some letters for shortcuts, so typing is kept from it.
export function field(type, name, value = "") {
  return Object.assign(element("input"), { type, value, placeholder: name, ariaLabel: name, onkeydown: (event) => event.stopPropagation() });
}

export function fullScreenButton(screen) {
  return document.fullscreenEnabled && button("Full screen", () => (document.fullscreenElement ? document.exitFullscreen() : screen().requestFullscreen()));
}

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
