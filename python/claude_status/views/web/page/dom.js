// Small helpers. An agent's words reach the page only as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// The same text again would be read out again, and would end a selection.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function showText(node, text) {
  setText(node, text);
  node.hidden = !text;
}

export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const linkTo = (id, tab) => `#agent=${id}${tab ? `&${tab}` : ""}`;

// Runs `draw` only for data that differs from the last, which keeps selections and clicks alive.
export function redraw(node, data, draw) {
  const key = JSON.stringify(data);
  if (node.drawnFrom !== key) node.replaceChildren(...draw(data));
  node.drawnFrom = key;
}

// Moves few nodes, since each move costs a layout.
export function arrange(list, nodes) {
  const wanted = new Set(nodes);
  for (const node of [...list.children]) if (!wanted.has(node)) node.remove();
  nodes.forEach((node, index) => {
    const there = index ? nodes[index - 1].nextSibling : list.firstChild;
    if (there?.nextSibling === node) there.remove(); // it comes later
    else if (there !== node) list.insertBefore(node, there);
  });
}

// Makes a box fit for code. On iOS, only `spellcheck` stops typographic quotes and dashes.
export function forCode(box) {
  box.setAttribute("spellcheck", "false");
  for (const name of ["autocapitalize", "autocomplete", "autocorrect"]) box.setAttribute(name, "off");
  box.onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) box.form.querySelector("button").click();
  };
  return box;
}
