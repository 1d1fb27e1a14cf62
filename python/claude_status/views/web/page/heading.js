// The top of an open agent: who it is, its tabs, and the way to the next one that waits.

import { cardOf, drawMarks, parkedWords, waiting } from "./board.js";
import { current } from "./current.js";
import { byId, linkTo, setText, showText } from "./dom.js";
import { age } from "./times.js";

const STATES = {
  question: "Waits for an answer", error: "Hit an error", plan: "Has a plan to approve",
  done: "Finished", running: "Working", compacting: "Compacting", shells: "Works in the background",
  loop: "Will wake itself", idle: "At rest", died: "Died mid-turn", stalled: "Has stalled",
};

// As with `next`, a tour offers each wait once before it begins again.
const offered = new Set();
const waitOf = (card) => `${card.id} ${card.since}`;
let next;

export function open() {
  if (current.id !== next?.id) offered.clear(); // the user went their own way
  else if (offered.has(waitOf(next))) offered.clear();
}

export function update() {
  const { id, card, part, isLive } = current;
  if (!id) return;
  if (card) offered.add(waitOf(card));
  const others = waiting().filter((other) => other.id !== id);
  next = others.find((other) => !offered.has(waitOf(other))) ?? others[0];
  byId("next").classList.toggle("absent", !next);
  if (next) byId("next").href = linkTo(next.id);

  byId("agent").className = card?.state ?? "idle";
  setText(byId("agent-glyph"), card?.glyph ?? "·");
  setText(byId("agent-name"), card?.name ?? (isLive ? "That agent has gone" : "Connecting…"));
  setText(byId("agent-status"), card ? STATES[card.state] + (card.parked ? `, ${parkedWords(card)}` : "") : "");
  setText(byId("agent-about"), card ? [...card.about, age(card.since)].join(" · ") : "");
  drawMarks(byId("agent-marks"), card);
  showText(byId("overlaps"), overlapWords(card));

  for (const tab of byId("tabs").children) {
    const name = tab.dataset.part;
    tab.href = linkTo(id, name === "now" ? "" : name);
    tab.ariaCurrent = name === part ? "page" : "false";
    byId(name).hidden = name !== part;
  }
}

function overlapWords(card) {
  if (!card?.overlapFiles.length) return "";
  const names = card.overlaps.map((id) => cardOf(id)?.name ?? "another agent");
  return `Also changed by ${names.join(", ") || "another agent"}: ${card.overlapFiles.join(", ")}`;
}
