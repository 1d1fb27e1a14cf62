// Draws an agent's Markdown, which the server has parsed, and the lines of a diff.

import { element } from "./dom.js";

const TAGS = new Set("p pre blockquote hr ul ol li table thead tbody tr th td strong em s code".split(" "));
const DIFF_LINES = { "+": "added", "-": "removed", " ": "" };

export const prose = (nodes) => nodes.map(draw);

function draw(node) {
  if (typeof node === "string") return node;
  const [tag, children, detail] = node;
  // The page's own outline allows one level of heading here, and a column needs no name.
  const ours = /^h\d$/.test(tag) ? "h2" : tag === "th" && !children.length ? "td" : TAGS.has(tag) ? tag : "span";
  const made = element(ours, {}, ...prose(children));
  if (ours === "h2") made.className = tag;
  else if (tag === "li" && detail) made.value = detail;
  else if (tag === "th" || tag === "td") made.className = detail;
  return tag === "table" ? element("div", { className: "wide", tabIndex: 0 }, made) : made;
}

export const diffLine = (line) => element("span", { className: DIFF_LINES[line[0]] ?? "hunk" }, `${line}\n`);
