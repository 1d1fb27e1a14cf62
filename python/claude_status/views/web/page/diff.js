// The open agent's changes, file by file. diffs.py says how they come in pieces.

import { call } from "./connection.js";
import { current } from "./current.js";
import { byId, element, linkTo, setText } from "./dom.js";
import { fetchesMore, reviewTab } from "./review.js";
import { keepPlace } from "./still.js";
import { diffLine } from "./text.js";

const HUNK = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?/;
const MAX_GAP = 100; // lines that are left free for what has not come yet

const tab = reviewTab({
  part: "diff", name: "changes", subject: "Its changes", members: () => ({ whole: current.isWhole }), draw,
});

export const { open } = tab;

export function update() {
  for (const [id, isWhole] of [["latest-turn", false], ["whole-conversation", true]]) {
    byId(id).href = linkTo(current.id, isWhole ? "diff=all" : "diff");
    byId(id).ariaCurrent = String(isWhole === current.isWhole);
  }
  tab.update();
}

function draw({ total, files, named, unattributed, notes }) {
  const list = element("div", { className: "files" });
  for (const each of files) list.append(file(each));
  const nothing = `No changes of its own in ${current.isWhole ? "this conversation" : "its latest turn"}.`;
  const summary = element("h2", {}, total || nothing);
  return [
    element("div", { className: "bar" }, summary, ...(files.length > 1 ? [foldButton(list)] : [])),
    ...notes.map((note) => element("p", { className: "note" }, note)),
    ...apart("Not shown", "", named),
    ...apart("Not attributed", "These changed meanwhile, and nothing says by whom.", unattributed.map((path) => ({ path }))),
    list,
  ];
}

// These come first, or nobody would find them under a long diff. A long list is folded.
function apart(title, explanation, files) {
  if (!files.length) return [];
  const list = element("ul", {});
  for (const { path, note } of files) list.append(element("li", {}, pathOf(path), " ", element("small", {}, note ?? "")));
  const summary = element("summary", {}, `${title}: ${files.length} file${files.length > 1 ? "s" : ""}`);
  const hint = explanation && element("p", { className: "hint" }, explanation);
  return [element("details", { className: "apart", open: files.length <= 5 }, summary, hint, list)];
}

function foldButton(list) {
  const button = element("button", {}, "Fold all");
  let areOpen = true;
  button.onclick = () => {
    areOpen = !areOpen;
    for (const each of list.children) each.open = areOpen;
    setText(button, areOpen ? "Fold all" : "Unfold all");
  };
  return button;
}

function pathOf(path) {
  const cut = path.lastIndexOf("/") + 1;
  return element("span", { className: "path" }, path.slice(0, cut), element("wbr", {}), element("strong", {}, path.slice(cut)));
}

function file({ path, note, added, removed, length, index, digest, lines }) {
  const { id, isWhole: whole } = current;
  const count = (className, sign, number) => (number ? element("span", { className }, ` ${sign}${number}`) : "");
  const facts = element("small", {}, note, count("added", "+", added), count("removed", "−", removed));
  const block = element("pre", { className: "diff" }, ...lines.map(line));
  const summary = element("summary", {}, pathOf(path), " ", facts);
  const node = element("details", { className: "file", open: true }, summary, block);
  // Folded from its middle, a file would leave the reader somewhere among the later ones.
  summary.onclick = () => requestAnimationFrame(() => summary.scrollIntoView({ block: "nearest" }));
  let start = lines.length;
  if (start === length) return node;

  const button = element("button", { className: "more" }, "More lines");
  const leaveGap = () => (button.style.minHeight = `${Math.min(length - start, MAX_GAP) * 1.2}rem`);
  leaveGap();
  node.append(fetchesMore(button, async () => {
    const more = await call("patch", { id, whole, index, digest, start });
    start += more.length;
    const add = () => {
      block.append(...more.map(line));
      leaveGap();
      button.hidden = start === length;
    };
    if (node.getBoundingClientRect().bottom > byId("pane").getBoundingClientRect().top) add();
    else keepPlace(byId("pane"), ".file", add);
    return start < length;
  }));
  return node;
}

// A phone has no room for a column of numbers, so each hunk says where it begins.
function line(text) {
  const [head, before, after] = HUNK.exec(text) ?? [];
  return diffLine(head ? [`Line ${Number(after) || before}`, text.slice(head.length)].filter(Boolean).join(" · ") : text);
}
