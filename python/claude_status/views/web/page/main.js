// Connects the parts. The address's fragment says what is open: nothing, `#log` or `#agent=ID`,
// to which `&diff`, `&diff=all` or `&turns` adds a tab.

import * as agent from "./agent.js";
import * as board from "./board.js";
import { connect, now, watch } from "./connection.js";
import * as count from "./count.js";
import { current } from "./current.js";
import * as diff from "./diff.js";
import { byId, capitalized, setText, showText } from "./dom.js";
import * as drafts from "./drafts.js";
import * as heading from "./heading.js";
import * as log from "./log.js";
import * as sending from "./sending.js";
import { clockTime } from "./times.js";
import * as turns from "./turns.js";

const AGENT_PARTS = [heading, sending, agent, diff, turns];

const places = new Map(); // how far each of the open agent's tabs was scrolled
let liveAt = null; // when the board was last known to be right
let lineage; // of the open agent, which outlasts its card

const fragment = () => new URLSearchParams(location.hash.slice(1));

function showOpenPart() {
  const [asked, before] = [fragment(), current.id];
  const id = asked.get("agent") || null;
  const tab = ["diff", "turns"].find((name) => asked.has(name)) ?? "now";
  places.set(current.part, byId("pane").scrollTop);
  Object.assign(current, {
    id,
    card: board.cardOf(id),
    part: id ? tab : asked.has("log") ? "log" : "nothing-open",
    isWhole: tab === "diff" || id !== before ? asked.get("diff") === "all" : current.isWhole,
  });
  const open = id ? "agent" : current.part;
  document.body.dataset.open = open;
  for (const each of ["agent", "log", "nothing-open"]) byId(each).hidden = each !== open;
  if (id !== before) {
    places.clear();
    lineage = undefined;
    for (const part of AGENT_PARTS) part.open();
    watch(id);
  }
  updateAgent();
  board.markOpen();
  log.update();
  byId("pane").scrollTop = id ? (places.get(tab) ?? 0) : 0;
  if (open !== "nothing-open") byId(`${open}-name`).focus({ preventScroll: true });
  else if (before) board.focus(before);
}

function updateAgent() {
  current.card = board.cardOf(current.id);
  lineage = current.card?.lineage ?? lineage;
  const heir = current.id && !current.card && board.heirOf(current.id, lineage);
  if (!heir) return AGENT_PARTS.forEach((part) => part.update());
  drafts.handOver(current.id, heir.id);
  history.replaceState(null, "", location.hash.replace(current.id, heir.id));
  showOpenPart();
}

function setLive(isLive, warning) {
  const hasChanged = isLive !== current.isLive;
  current.isLive = isLive;
  document.body.classList.toggle("stale", !isLive);
  count.update();
  agent.holdingStill(() => {
    if (warning !== byId("stale").textContent) board.holdingStill(() => showText(byId("stale"), warning));
    updateAgent();
  });
  if (hasChanged) log.update();
}

function onBoard(changes) {
  liveAt = now();
  if (changes) {
    current.isReadOnly = changes.readOnly;
    document.body.classList.toggle("read-only", changes.readOnly);
    board.update(changes);
    if (current.isLive) log.update();
  }
  board.updateTimes();
  setLive(true, "");
}

function onStale(cause) {
  const age = liveAt ? `This is how it was at ${clockTime(liveAt)}. ` : "";
  setLive(false, `Not live. ${age}${capitalized(cause)}…`);
}

// Nothing private stays in a page that is signed out.
function onSignedOut(why) {
  drafts.forget();
  log.forget();
  board.update({ order: [], changed: [], notes: [] });
  current.card = undefined;
  for (const part of AGENT_PARTS) part.open();
  setLive(false, "");
  count.showOnHomeScreen();
  document.body.className = "signed-out";
  setText(byId("sign-in-reason"), why);
  byId("sign-in").hidden = false;
}

function onKey(event) {
  if (event.target.matches("input, textarea") || event.ctrlKey || event.metaKey) return;
  const cards = [...document.querySelectorAll("a.card")];
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
  if (event.key === "Escape") {
    location.hash = "";
  } else if (step && !event.target.closest("#pane")) {
    cards[Math.max(0, cards.indexOf(event.target.closest("li")?.firstChild) + step)]?.focus();
    event.preventDefault();
  }
}

addEventListener("hashchange", showOpenPart);
addEventListener("keydown", onKey);
showOpenPart();
connect({ onBoard, onStale, onSignedOut });
