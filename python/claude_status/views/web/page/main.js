// Connects the parts. The address's fragment says what is open: `#agent=ID`, `#log` or nothing.

import * as agent from "./agent.js";
import * as board from "./board.js";
import { connect } from "./connection.js";
import { byId, capitalized, clockTime, showText } from "./dom.js";
import * as log from "./log.js";

let openId = null;
let liveAt = null; // when the board was last known to be right
let isLive = false;

const fragment = () => new URLSearchParams(location.hash.slice(1));

function showOpenPart() {
  const before = openId;
  openId = fragment().get("agent");
  const part = openId ? "agent" : fragment().has("log") ? "log" : "nothing-open";
  document.body.dataset.open = part;
  for (const id of ["agent", "log", "nothing-open"]) byId(id).hidden = id !== part;
  agent.open(openId);
  agent.update(isLive);
  board.markOpen(openId);
  if (part === "log" && isLive) log.update();
  if (part === "nothing-open") board.focus(before);
  else byId(`${part}-name`).focus();
}

function setLive(live, warning) {
  isLive = live;
  document.body.classList.toggle("stale", !live);
  showText(byId("stale"), warning);
  board.showCount(!live);
  agent.update(live);
}

function onBoard(changes) {
  liveAt = new Date();
  if (changes) {
    board.update(changes);
    board.markOpen(openId);
    document.body.classList.toggle("read-only", changes.readOnly);
    if (!byId("log").hidden) log.update();
  }
  board.updateAges();
  setLive(true, "");
}

function onStale(cause) {
  const age = liveAt ? `This is how it was at ${clockTime(liveAt)}. ` : "";
  setLive(false, `Not live. ${age}${capitalized(cause)}…`);
}

function onSignedOut() {
  board.update({ order: [], changed: [], notes: [] });
  setLive(false, "");
  document.body.className = "signed-out";
  byId("sign-in").hidden = false;
}

function onKey(event) {
  if (event.target.matches("input, textarea") || event.ctrlKey || event.metaKey) return;
  const cards = [...document.querySelectorAll("a.card")];
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  if (event.key === "Escape") {
    location.hash = "";
  } else if (step && !event.target.closest("main")) {
    cards[Math.max(0, cards.indexOf(event.target) + step)]?.focus();
    event.preventDefault();
  }
}

if (fragment().has("key")) {
  localStorage.setItem("key", fragment().get("key"));
  history.replaceState(null, "", "/");
}
addEventListener("hashchange", showOpenPart);
addEventListener("keydown", onKey);
showOpenPart();
connect({ onBoard, onStale, onSignedOut });
