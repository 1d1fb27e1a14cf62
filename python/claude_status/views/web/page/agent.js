// What the open agent shows now, and the ways to answer it.
//
// The page only draws: the server says which verbs an agent takes, and every action carries the
// fingerprint of what is on show.

import { call } from "./connection.js";
import { current } from "./current.js";
import { choiceControl, formContents, requestContents } from "./dialog.js";
import { byId, capitalized, element, redraw, setText, showText } from "./dom.js";
import * as drafts from "./drafts.js";
import * as followUps from "./follow-ups.js";
import * as prompt from "./prompt.js";
import { events, isSending, pause, request } from "./sending.js";
import { guardTaps } from "./still.js";
import { prose } from "./text.js";

// An agent draws a little after its state changes, and a dialog can change while the state stays.
const PAUSES = [300, 700, 2000];
const PAUSE_AT_WORK = 2000;
const PAUSE_AT_REST = 5000;
const FIRST_READING = 1500; // for which the buttons wait, since it will push them down
const KEY_LABELS = { Up: "↑", Down: "↓", Left: "←", Right: "→" };
// By verb: the id of its button, and what to say once it is done.
const BUTTONS = {
  interrupt: ["interrupt", "Sent: an interrupt."],
  escape: ["escape", "Sent: Esc."],
  clear_box: ["clear-box", "Sent: clear its box."],
  send_box: ["send-box", "Sent: the text in its box."],
  leave_copy_mode: ["leave-copy-mode", "Sent: leave copy mode."],
};
const MARKS = {
  dismiss: "Dismissed.", park: "Parked until it changes.", unpark: "It is back.", go: "tmux shows it now.",
};

let shown, readTimer, actionsTimer;
let known = {}; // `current`, as of the last reading
let dialogKey; // of the dialog that the controls, and the text in them, belong to
let reads = 0;

export const holdingStill = (change) => guardTaps(byId("pane"), "#now button", change);

export function open() {
  known = {};
  prompt.open();
  followUps.open();
  drawDialog({ title: "", parts: [], choices: [], questions: [] });
  draw(undefined);
  byId("actions").hidden = true;
  clearTimeout(actionsTimer);
  actionsTimer = setTimeout(() => (byId("actions").hidden = false), FIRST_READING);
}

export function update() {
  const { card } = current;
  byId("dismiss").hidden = !card?.canDismiss;
  byId("park").hidden = card?.group !== "waiting";
  byId("unpark").hidden = !card?.parked;
  byId("go").hidden = !card?.hasPane;
  byId("read-only-reason").hidden = !current.isReadOnly || !card;
  const hasNews = Object.keys(current).some((name) => current[name] !== known[name]);
  known = { ...current };
  if (hasNews) read();
}

async function read(pauses = PAUSES) {
  clearTimeout(readTimer);
  const turn = ++reads;
  const { id, card, part } = current;
  const canRead = () => turn === reads && current.isLive && !isSending();
  if (!card || card.hasGone) draw(undefined);
  if (!card || part !== "now" || document.hidden || !canRead()) return;
  const [found, queued] = await Promise.all([
    card.hasGone ? undefined : call("read", { id }).catch((error) => error),
    followUps.read(),
  ]);
  if (!canRead()) return;
  holdingStill(() => {
    if (found instanceof Error) draw(undefined, `It cannot be read from here: ${found.message}.`);
    else draw(found);
    followUps.draw(queued);
    byId("actions").hidden = false;
  });
  const [delay = card.group === "working" ? PAUSE_AT_WORK : PAUSE_AT_REST, ...later] = pauses;
  readTimer = setTimeout(() => read(later), delay);
}

async function act(action, success) {
  const { id } = current;
  const isDone = await request("act", { fingerprint: shown.fingerprint, action }, success);
  if (isDone) drafts.set(id, "answer", undefined);
  return isDone;
}

function draw(found, trouble = "") {
  const before = shown;
  shown = found;
  const can = (verb) => Boolean(found?.verbs.includes(verb));
  const said = !found || ["working", "menu"].includes(found.kind) ? [] : found.said;
  const message = trouble || current.card?.hasGone ? [current.card.words] : said;
  redraw(byId("message"), message, prose);
  byId("message").hidden = !message.length;
  const hasRequest = Boolean(found?.title || found?.parts.length);
  byId("request").hidden = !hasRequest;
  drawScreen(found?.kind === "prompt" ? message.length > 0 : hasRequest || can("fill"));
  setText(byId("draft").querySelector("pre"), found?.draft ?? "");
  byId("draft").hidden = !found?.draft;
  showText(byId("obstacle"), trouble || capitalized(found?.note ?? ""));

  for (const [verb, [button]] of Object.entries(BUTTONS)) byId(button).hidden = !can(verb);
  setText(byId("escape"), found?.kind === "menu" ? "Close" : "Esc");
  for (const [verb, part] of [["press", "keys"], ["fill", "form"], ["choose", "choices"]]) {
    byId(part).hidden = !can(verb);
  }
  prompt.draw(found, act);
  if (!found) return;
  if (!byId("keys").firstChild) byId("keys").append(...found.keys.map(keyButton));
  // An unknown screen may be the same dialog, half drawn.
  const isOther = found.kind !== "unknown" && drawDialog(found);
  if (isOther) restoreAnswer();
  const asks = found.kind === "dialog" || found.kind === "menu" || found.draft;
  if (((isOther || !before) && asks) || (before && before.kind !== found.kind)) pause();
}

// The screen is folded away where the page has said all that matters in other ways.
function drawScreen(isFoldable) {
  const fold = byId("screen-fold");
  if (current.isReadOnly && shown?.kind === "dialog") isFoldable = false;
  if (fold.classList.contains("fixed") === isFoldable || !isFoldable) fold.open = !isFoldable;
  fold.classList.toggle("fixed", !isFoldable);
  fold.classList.toggle("busy", shown?.kind === "working");
  fold.hidden = !shown?.screen;
  setText(byId("screen"), shown?.screen ?? "");
}

// Gives whether it is another one. Text in the boxes of the one before goes with that one.
function drawDialog({ fingerprint, title, parts, choices, questions }) {
  const key = JSON.stringify([fingerprint, title, parts, choices, questions]);
  if (key === dialogKey) return false;
  dialogKey = key;
  byId("request").replaceChildren(...requestContents(title, parts));
  byId("choices").replaceChildren(...choices.map((choice, index) => choiceControl(choice, index, act)));
  const { children, onsubmit } = formContents(questions, act);
  byId("form").replaceChildren(...children);
  byId("form").onsubmit = onsubmit;
  return true;
}

const fields = () => [...byId("controls").querySelectorAll("input, textarea")];
const memberOf = (field) => (field.matches("input") ? "checked" : "value");

function keepAnswer() {
  const values = fields().map((field) => field[memberOf(field)]);
  drafts.set(current.id, "answer", values.some(Boolean) && { fingerprint: shown.fingerprint, values });
}

function restoreAnswer() {
  const kept = drafts.get(current.id, "answer");
  const isFitting = kept?.fingerprint === shown.fingerprint && kept.values.length === fields().length;
  if (!isFitting) return drafts.set(current.id, "answer", undefined);
  fields().forEach((field, index) => {
    if (!kept.values[index]) return;
    field[memberOf(field)] = kept.values[index];
    field.dispatchEvent(new Event("input", { bubbles: true }));
  });
}

function keyButton(key) {
  const onclick = () => act({ verb: "press", key }, `Sent: ${key}.`);
  return element("button", { onclick, ariaLabel: key }, KEY_LABELS[key] ?? key);
}

for (const [verb, [button, success]] of Object.entries(BUTTONS)) {
  byId(button).onclick = () => act({ verb }, success);
}
for (const [name, success] of Object.entries(MARKS)) byId(name).onclick = () => request(name, {}, success);
byId("controls").oninput = keepAnswer;
events.addEventListener("sent", () => read());
document.addEventListener("visibilitychange", () => read());
