// The list of agents, and the count in the title and the icon.

import { now } from "./connection.js";
import { byId, duration, element, linkTo, setText } from "./dom.js";

const GROUPS = ["waiting", "working", "resting"];
const items = new Map(); // by id: { card, node, age, words }
let order = [];
let shownCount;

export const cardOf = (id) => items.get(id)?.card;

export const waiting = () => order.map(cardOf).filter((card) => card.group === "waiting");

// Under a minute is "now", so that a page at rest need not redraw each second.
export const ageOf = (card) => (now() - card.since < 60 ? "now" : duration(now() - card.since));

// A tool call comes with how long it has run, once that is worth a look.
function wordsOf(card) {
  const seconds = card.activitySince ? now() - card.activitySince : 0;
  const words = seconds < 60 ? card.words : `${card.words} · ${duration(seconds)}`;
  return card.parked ? `Parked: ${words}` : words;
}

export function update(board) {
  const focused = document.activeElement;
  order = board.order;
  const present = new Set(order);
  for (const [id, { node }] of items) {
    if (!present.has(id)) {
      node.remove();
      items.delete(id);
    }
  }
  board.changed.forEach(fill);
  for (const group of GROUPS) {
    const members = order.map((id) => items.get(id)).filter(({ card }) => card.group === group);
    arrange(byId(group).querySelector("ul"), members.map(({ node }) => node));
    byId(group).hidden = !members.length;
  }
  if (document.activeElement !== focused) focused.focus({ preventScroll: true }); // it was moved
  byId("no-agents").hidden = order.length > 0;
  byId("read-only").hidden = !board.readOnly;
  byId("notes").replaceChildren(...board.notes.map((note) => element("p", {}, note)));
}

export function updateAges() {
  for (const { card, age, words } of items.values()) {
    setText(age, ageOf(card));
    if (card.activitySince) setText(words, wordsOf(card));
  }
}

export function markOpen(id) {
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  items.get(id)?.node.firstChild.setAttribute("aria-current", "page");
}

export function focus(id) {
  items.get(id)?.node.firstChild.focus();
}

export function showCount(isStale) {
  const count = waiting().length;
  const mark = isStale ? "?" : count ? String(count) : "";
  if (mark === shownCount) return;
  shownCount = mark;
  document.title = isStale ? "(offline) Agents" : count ? `(${count}) Agents` : "Agents";
  byId("icon").href = mark ? icon(mark, isStale ? "#b4b7bd" : "#f5c518") : "icon.png";
  if (isStale) return;
  setText(byId("count"), count > 1 ? `${count} need you` : count ? "1 needs you" : "Nothing waits");
  navigator.setAppBadge?.(count).catch(() => {}); // only on a home screen
}

function fill(card) {
  const node = items.get(card.id)?.node ?? element("li", {}, element("a", { href: linkTo(card) }));
  const part = (className, text) => element("span", { className }, text, " ");
  const age = part("age", ageOf(card));
  const words = part("words", wordsOf(card));
  const state = card.parked ? `${card.state}, parked` : card.state;
  node.firstChild.className = `card ${card.state}`;
  node.firstChild.replaceChildren(
    element("span", { className: "glyph", ariaHidden: "true" }, card.glyph),
    part("name", card.name),
    part("spoken", state),
    age,
    words,
    part("about", card.about.join(" · ")),
  );
  items.set(card.id, { card, node, age, words });
}

// Moves few nodes, since each move costs a layout.
function arrange(list, nodes) {
  const wanted = new Set(nodes);
  for (const node of [...list.children]) if (!wanted.has(node)) node.remove();
  nodes.forEach((node, index) => {
    const there = index ? nodes[index - 1].nextSibling : list.firstChild;
    if (there?.nextSibling === node) there.remove(); // it comes later
    else if (there !== node) list.insertBefore(node, there);
  });
}

function icon(text, colour) {
  const canvas = element("canvas", { width: 64, height: 64 });
  const pen = canvas.getContext("2d");
  pen.fillStyle = colour;
  pen.arc(32, 32, 32, 0, 2 * Math.PI);
  pen.fill();
  Object.assign(pen, { fillStyle: "#131416", font: "bold 44px sans-serif", textAlign: "center" });
  pen.fillText(text, 32, 48, 54);
  return canvas.toDataURL();
}
