// The list of agents. What it knows changes at once; what it draws waits for a press to end.

import { now } from "./connection.js";
import { current } from "./current.js";
import { arrange, byId, capitalized, element, linkTo, redraw, setText, showText } from "./dom.js";
import { afterPress, guardTaps, inView, keepPlace } from "./still.js";
import { age, duration, resetWords, timeLeft } from "./times.js";

const GROUPS = ["waiting", "working", "resting"];
const PARTS = ["glyph", "name", "spoken", "age", "words", "marks", "about"];

let cards = new Map(); // by id, most urgent first
const items = new Map(); // by id: the card that is drawn, its node, and the node's parts
let tour; // the ids of those that wait, if `next` takes them in another order
let notes = [];
let noteTimer;

export const cardOf = (id) => cards.get(id);

export const waiting = () => tour?.map(cardOf) ?? [...cards.values()].filter((card) => card.group === "waiting");

// The row that has taken the place of one that is gone, as when its agent died or was resumed.
export function heirOf(id, lineage = []) {
  const heirs = [...cards.values()].filter((card) => card.lineage.some((name) => name === id || lineage.includes(name)));
  return heirs.find((card) => card.state === "died") ?? heirs[0];
}

export function update(board) {
  const changed = new Map(board.changed.map((card) => [card.id, card]));
  cards = new Map(board.order.map((id) => [id, changed.get(id) ?? cards.get(id)]));
  ({ tour, notes } = board);
  afterPress(draw);
}

export function updateTimes() {
  for (const item of items.values()) drawTimes(item);
}

export const holdingStill = (change) => guardTaps(byId("board"), "li", () => keepPlace(byId("board"), "li", change));

export function markOpen() {
  byId("board").querySelector("[aria-current]")?.removeAttribute("aria-current");
  items.get(current.id)?.link.setAttribute("aria-current", "page");
}

// The agent may be far down the list by now, and the list must not follow it there.
export function focus(id) {
  const nodes = inView(byId("board"), "li").map(({ node }) => node);
  const node = nodes.includes(items.get(id)?.node) ? items.get(id).node : nodes[0];
  node?.firstChild.focus({ preventScroll: true });
}

export function drawMarks(node, card) {
  const limit = card?.resetsAt ? [{ text: resetWords(card.resetsAt), isLoud: false }] : [];
  const mark = ({ text, isLoud }) => element("span", { className: isLoud ? "mark loud" : "mark" }, text);
  redraw(node, [...limit, ...(card?.marks ?? [])], (marks) => marks.map(mark));
}

export function parkedWords({ parkedAfter }) {
  return parkedAfter ? `parked until ${cardOf(parkedAfter)?.name ?? "another agent"} finishes` : "parked";
}

function draw() {
  const focused = document.activeElement;
  holdingStill(() => {
    for (const id of items.keys()) if (!cards.has(id)) items.delete(id);
    for (const card of cards.values()) if (card !== items.get(card.id)?.card || card.parkedAfter) fill(card);
    for (const group of GROUPS) {
      const members = [...cards.values()].filter((card) => card.group === group);
      arrange(byId(group).querySelector("ul"), members.map((card) => items.get(card.id).node));
      byId(group).hidden = !members.length;
    }
    byId("no-agents").hidden = cards.size > 0;
    byId("read-only").hidden = !current.isReadOnly;
    drawNotes();
  });
  if (document.activeElement !== focused) focused.focus({ preventScroll: true }); // it was moved
  markOpen();
}

// A note with `until` counts down, and goes when its time is up.
function drawNotes() {
  const left = (note) => note.until - now();
  const shown = notes.filter((note) => !note.until || left(note) > 0);
  const lines = shown.map((note) => (note.until ? note.before + timeLeft(left(note)) + note.after : note));
  redraw(byId("notes"), lines, () => lines.map((line) => element("p", {}, line)));
  clearTimeout(noteTimer);
  const timed = shown.find((note) => note.until);
  if (!timed) return;
  const step = left(timed) > 60 ? 60 : 1;
  noteTimer = setTimeout(() => afterPress(draw), (left(timed) % step) * 1000 + 20);
}

// An item's nodes last as long as its row, because a click on a node that goes away is lost.
function newItem(id) {
  const parts = Object.fromEntries(PARTS.map((className) => [className, element("span", { className })]));
  parts.glyph.ariaHidden = "true";
  const link = element("a", { href: linkTo(id) }, ...Object.values(parts));
  const changes = element("a", { className: "changes", href: linkTo(id, "diff") });
  return { ...parts, link, changes, node: element("li", {}, link, changes) };
}

function fill(card) {
  const item = Object.assign(items.get(card.id) ?? newItem(card.id), { card });
  items.set(card.id, item);
  item.link.className = `card ${card.state}`;
  item.words.classList.toggle("asks", card.group !== "working" && card.words.endsWith("?"));
  setText(item.glyph, card.glyph);
  setText(item.name, card.name);
  setText(item.spoken, card.state);
  setText(item.about, card.about.join(" · "));
  showText(item.changes, card.changes);
  item.changes.ariaLabel = `${card.changes}: the changes of ${card.name}`;
  drawMarks(item.marks, card);
  drawTimes(item);
}

function drawTimes(item) {
  const { card } = item;
  const seconds = card.activitySince ? now() - card.activitySince : 0;
  // A tool call comes with how long it has run, once that is worth a look.
  const words = seconds < 60 ? card.words : `${duration(seconds)} · ${card.words}`;
  setText(item.age, age(card.since));
  setText(item.words, card.parked ? `${capitalized(parkedWords(card))}: ${words}` : words);
  if (card.resetsAt) drawMarks(item.marks, card);
}
