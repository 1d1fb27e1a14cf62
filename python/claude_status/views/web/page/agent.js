// One agent: what it shows, and the ways to answer it.
//
// The page only draws: the server says which verbs an agent takes, and every action carries the
// fingerprint of what is on show. After something new is drawn, the controls stay off for a moment,
// because a tap that soon was meant for what came before.

import { ageOf, cardOf, waiting } from "./board.js";
import { call, change } from "./connection.js";
import { choiceControl, formContents, requestContents, sendsOnCtrlEnter } from "./dialog.js";
import { byId, capitalized, element, fromMarkdown, linkTo, setText, showText } from "./dom.js";

const READING_TIME = 800;
const OUTCOME_TIME = 4000;
// An agent draws a little after its state changes, and a dialog can change while the state stays.
const PAUSES = [300, 700, 2000];
const PAUSE_AT_WORK = 2000;
const PAUSE_AT_REST = 5000;
const KEY_LABELS = { Up: "↑", Down: "↓", Left: "←", Right: "→" };
// By verb: the id of its button, and what to say once it is done.
const BUTTONS = {
  interrupt: ["interrupt", "Sent: an interrupt."],
  escape: ["escape", "Sent: Esc."],
  clear_box: ["clear-box", "Sent: clear its box."],
  send_box: ["send-box", "Sent: the text in its box."],
  leave_copy_mode: ["leave-copy-mode", "Sent: leave copy mode."],
};
const FAILURES = { refused: "Not sent", unknown: "Not confirmed" };
const STATES = {
  question: "Waits for an answer", error: "Hit an error", plan: "Has a plan to approve",
  done: "Finished", running: "Working", compacting: "Compacting", shells: "Works in the background",
  loop: "Will wake itself", idle: "At rest", died: "Died mid-turn", stalled: "Has stalled",
};

const drafts = new Map(); // prompts that were typed and not sent, by agent
const promptBox = byId("prompt").querySelector("textarea");
let id, card, shown, readTimer, pauseTimer, outcomeTimer;
let dialogKey; // of the dialog that the controls, and the text in them, belong to
let reads = 0;
let isLive = false;
let sendingTo; // the id of the agent to which a change is on its way

export function open(newId) {
  id = newId;
  card = undefined;
  promptBox.value = drafts.get(id) ?? "";
  if (!sendingTo) tell("");
  draw(undefined);
  read();
}

// After each message from the server, and when the line is lost.
export function update(live) {
  const hasNews = card !== cardOf(id) || live !== isLive;
  card = cardOf(id);
  isLive = live;
  if (!id) return;
  drawHeading();
  enableControls();
  if (hasNews) read();
}

async function read(pauses = PAUSES) {
  clearTimeout(readTimer);
  const turn = ++reads;
  if (!card) return draw(undefined);
  if (!isLive || document.hidden || sendingTo === id) return;
  const found = await call("read", { id }).catch((error) => error);
  if (turn !== reads || !isLive || sendingTo === id) return;
  if (found instanceof Error) draw(undefined, `It cannot be read from here: ${found.message}.`);
  else draw(found);
  const [pause = card.group === "working" ? PAUSE_AT_WORK : PAUSE_AT_REST, ...later] = pauses;
  readTimer = setTimeout(() => read(later), pause);
}

// Gives whether the change is done.
async function request(name, members, success) {
  const about = card;
  sendingTo = about.id;
  enableControls();
  tell("Sending…");
  const { result, reason } = await change(name, { id, ...members });
  sendingTo = undefined;
  const whose = id === about.id ? "" : ` (${about.name})`;
  if (result === "done") {
    tell(success + whose, result);
    outcomeTimer = setTimeout(() => tell(""), OUTCOME_TIME); // or it would seem to be of later dialogs
  } else {
    tell(`${FAILURES[result]}: ${reason}.${whose}`, result);
  }
  if (!whose) {
    byId("agent-name").focus({ preventScroll: true }); // the button may be about to go
    pause();
    read();
  }
  enableControls();
  return result === "done";
}

const act = (action, success) => request("act", { fingerprint: shown.fingerprint, action }, success);

function tell(text, result = "") {
  clearTimeout(outcomeTimer);
  setText(byId("outcome"), text);
  byId("outcome").className = result;
}

function pause() {
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(() => {
    pauseTimer = undefined;
    enableControls();
  }, READING_TIME);
  enableControls();
}

function enableControls() {
  byId("controls").disabled = !isLive || Boolean(sendingTo || pauseTimer);
}

function drawHeading() {
  const next = waiting().find((other) => other.id !== id);
  byId("next").hidden = !next;
  if (next) byId("next").href = linkTo(next);
  byId("agent").className = card?.state ?? "idle";
  setText(byId("agent-glyph"), card?.glyph ?? "·");
  setText(byId("agent-name"), card?.name ?? (isLive ? "That agent has gone" : "Connecting…"));
  setText(byId("agent-status"), card ? STATES[card.state] + (card.parked ? ", parked" : "") : "");
  setText(byId("agent-about"), card ? [...card.about, ageOf(card)].join(" · ") : "");
  byId("dismiss").hidden = !["done", "error", "died"].includes(card?.state);
  byId("park").hidden = card?.group !== "waiting";
  byId("go").hidden = !card?.hasPane;
}

function draw(found, trouble = "") {
  const before = shown;
  shown = found;
  const can = (verb) => Boolean(found?.verbs.includes(verb));
  const message = trouble ? card.words : ["working", "menu"].includes(found?.kind) ? "" : (found?.said ?? "");
  if (byId("message").source !== message) {
    byId("message").replaceChildren(...fromMarkdown(message));
    Object.assign(byId("message"), { source: message, hidden: !message });
  }
  const hasRequest = Boolean(found?.title || found?.parts.length);
  byId("request").hidden = !hasRequest;
  drawScreen(found?.kind === "prompt" ? Boolean(message) : hasRequest || can("fill"));
  setText(byId("draft").querySelector("pre"), found?.draft ?? "");
  byId("draft").hidden = !found?.draft;
  showText(byId("obstacle"), trouble || capitalized(found?.note ?? ""));

  for (const [verb, [button]] of Object.entries(BUTTONS)) byId(button).hidden = !can(verb);
  setText(byId("escape"), found?.kind === "menu" ? "Close" : "Esc");
  for (const [verb, part] of [["prompt", "prompt"], ["press", "keys"], ["fill", "form"], ["choose", "choices"]]) {
    byId(part).hidden = !can(verb);
  }
  if (!found) return;
  if (!byId("keys").firstChild) byId("keys").append(...found.keys.map(keyButton));
  // An unknown screen may be the same dialog, half drawn.
  const isNew = (found.kind !== "unknown" && drawDialog(found)) || !before;
  const asks = found.kind === "dialog" || found.kind === "menu" || found.draft;
  if ((isNew && asks) || (before && before.kind !== found.kind)) pause();
}

// The screen is folded away where the page has said all that matters in other ways.
function drawScreen(isFoldable) {
  const fold = byId("screen-fold");
  if (document.body.classList.contains("read-only") && shown?.kind === "dialog") isFoldable = false;
  if (fold.classList.contains("fixed") === isFoldable || !isFoldable) fold.open = !isFoldable;
  fold.classList.toggle("fixed", !isFoldable);
  fold.hidden = !shown?.screen;
  setText(byId("screen"), shown?.screen ?? "");
}

// Gives whether it is another one. Text in the boxes of the one before goes with that one.
function drawDialog({ fingerprint, title, parts, choices, questions }) {
  const key = JSON.stringify([id, fingerprint, title, parts, choices, questions]);
  if (key === dialogKey) return false;
  dialogKey = key;
  byId("request").replaceChildren(...requestContents(title, parts));
  byId("choices").replaceChildren(...choices.map((choice, index) => choiceControl(choice, index, act)));
  const { children, onsubmit } = formContents(questions, act);
  byId("form").replaceChildren(...children);
  byId("form").onsubmit = onsubmit;
  return true;
}

function keyButton(key) {
  const onclick = () => act({ verb: "press", key }, `Sent: ${key}.`);
  return element("button", { onclick, ariaLabel: key }, KEY_LABELS[key] ?? key);
}

sendsOnCtrlEnter(promptBox).oninput = () => drafts.set(id, promptBox.value);
byId("prompt").onsubmit = async (event) => {
  event.preventDefault();
  const sentTo = id;
  if (await act({ verb: "prompt", text: promptBox.value }, "Sent your prompt.")) drafts.delete(sentTo);
  promptBox.value = drafts.get(id) ?? "";
};
for (const [verb, [button, success]] of Object.entries(BUTTONS)) {
  byId(button).onclick = () => act({ verb }, success);
}
byId("dismiss").onclick = () => request("dismiss", {}, "Dismissed.");
byId("park").onclick = () => request("park", {}, "Parked until it changes.");
byId("go").onclick = () => request("go", {}, "tmux shows it now.");
document.addEventListener("visibilitychange", () => read());
