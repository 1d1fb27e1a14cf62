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

export const linkTo = (card) => `#agent=${card.id}`;

export function duration(seconds) {
  for (const [unit, size] of [["d", 86400], ["h", 3600], ["m", 60]]) {
    if (seconds >= size) return Math.floor(seconds / size) + unit;
  }
  return `${Math.max(0, Math.floor(seconds))}s`;
}

export function clockTime(date) {
  const isToday = date.toDateString() === new Date().toDateString();
  const day = isToday ? {} : { month: "short", day: "numeric" };
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}

// Enough Markdown to read a plan by: code, headings and bold. Links and images stay as written.
export function fromMarkdown(text) {
  const inline = (line) =>
    line.split(/(`[^`]+`|\*\*[^*]+\*\*)/).map((part, index) => {
      if (index % 2 === 0) return part;
      if (part[0] === "`") return element("code", {}, part.slice(1, -1));
      return element("strong", {}, part.slice(2, -2));
    });
  return text.split(/^ *```[\w+-]*$/m).flatMap((part, index) => {
    if (index % 2) return element("pre", {}, part.replace(/^\n|\n$/g, ""));
    return part.split(/\n{2,}|^(#{1,6} .*)/m).filter((block) => block?.trim()).map((block) => {
      const words = block.replace(/^#{1,6} /, "");
      return element(words === block ? "p" : "h2", {}, ...inline(words.replace(/^\n+|\n+$/g, "")));
    });
  });
}
