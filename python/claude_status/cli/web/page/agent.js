// One agent: what it shows, and the ways to answer it.
//
// Every answer carries the name of the reading that is on show. After a new dialog is drawn, the
// controls stay off for a moment, because a tap that soon was meant for the one before it.

import { ageOf, cardOf, waiting } from "./board.js";
import { call } from "./connection.js";
import { byId, element, fromMarkdown, linkTo, setText, showText } from "./dom.js";

const READING_TIME = 800;
const OUTCOME_TIME = 4000;
// An agent draws a little after its state changes, and a dialog can change while the state stays.
const PAUSES = [300, 700, 2000];
const PAUSE_AT_WORK = 2000;
const PAUSE_AT_REST = 15_000;
const KEY_LABELS = { Up: "↑", Down: "↓", Left: "←", Right: "→", Escape: "Esc" };
const STATES = {
  question: "Waits for an answer", error: "Hit an error", plan: "Has a plan to approve",
  done: "Finished", running: "Working", compacting: "Compacting", shells: "Works in the background",
  loop: "Will wake itself", idle: "At rest", died: "Died mid-turn",
};

const drafts = new Map(); // what was typed and not sent, by agent and field
const promptBox = byId("prompt").querySelector("textarea");
let id, card, reading, readTimer, pauseTimer, outcomeTimer;
let reads = 0;
let isLive = false;
let isSending = false;

export function open(newId) {
  id = newId;
  card = undefined;
  promptBox.value = drafts.get(id) ?? "";
  tell("");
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
  if (!isLive || document.hidden) return;
  const found = await call("read", { id }).catch((error) => error);
  if (turn !== reads || !isLive) return;
  if (found instanceof Error) draw(undefined, `It cannot be read from here: ${found.message}.`);
  else draw(found);
  const [pause = card.group === "working" ? PAUSE_AT_WORK : PAUSE_AT_REST, ...later] = pauses;
  readTimer = setTimeout(() => read(later), pause);
}

async function act(name, members, success) {
  const actedOn = id;
  isSending = true;
  enableControls();
  tell("Sending…");
  const error = await call(name, { id, ...members }).then(() => null, (refusal) => refusal);
  isSending = false;
  if (id === actedOn) {
    if (!error) {
      tell(success);
      outcomeTimer = setTimeout(() => tell(""), OUTCOME_TIME); // or it would seem to be of later dialogs
    } else if (error.mayHaveArrived) {
      tell("The connection broke. Check whether it arrived.", true);
    } else {
      tell(`Not sent: ${error.message}.`, true);
    }
    byId("agent-name").focus({ preventScroll: true }); // the button may be about to go
    pause();
    read();
  }
  enableControls();
  return !error;
}

const reply = (members, success) => act("reply", { name: reading.name, ...members }, success);

function tell(text, isError = false) {
  clearTimeout(outcomeTimer);
  setText(byId("outcome"), text);
  byId("outcome").className = isError ? "refused" : "";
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
  byId("controls").disabled = !isLive || isSending || Boolean(pauseTimer);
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
  const before = reading;
  reading = found;
  const isAtWork = found && !found.isDialog && !found.takesPrompt;
  const message = trouble ? card.words : isAtWork ? "" : (found?.message ?? "");
  if (byId("message").source !== message) {
    byId("message").replaceChildren(...fromMarkdown(message));
    Object.assign(byId("message"), { source: message, hidden: !message });
  }
  setText(byId("request").querySelector("pre"), found?.request ?? "");
  byId("request").hidden = !found?.request;
  // Nobody approves what they were not shown, so a dialog is never folded away.
  const fold = byId("screen-fold");
  const isFoldable = Boolean(message) && !found?.isDialog;
  if (fold.classList.contains("fixed") === isFoldable || !isFoldable) fold.open = !isFoldable;
  fold.classList.toggle("fixed", !isFoldable);
  fold.classList.toggle("tail", !found?.isDialog);
  fold.hidden = !found?.screen;
  setText(byId("screen"), found?.screen ?? "");
  const unsent = found?.draft && `It takes no prompt while its own box holds this: ${found.draft}`;
  showText(byId("obstacle"), trouble || unsent || "");
  byId("prompt").hidden = !found?.takesPrompt || Boolean(unsent);
  byId("interrupt").hidden = !(found && card.canInterrupt);
  if (found?.name === before?.name) return;
  byId("choices").replaceChildren(...(found?.choices ?? []).map(choiceControl));
  byId("keys").replaceChildren(...(found?.keys ?? []).map(keyButton));
  byId("keys-fold").hidden = !found?.isDialog;
  if (found?.isDialog) {
    byId("keys-fold").open ||= !found.choices.length;
    pause();
  }
}

function choiceControl({ label, takesText }, choice) {
  if (!takesText) {
    const [words, ...explanation] = label.split("\n");
    const onclick = () => reply({ choice }, `Sent: ${words}`);
    return element("button", { onclick }, words, element("small", {}, explanation.join(" ")));
  }
  const field = `${id} ${label}`;
  const box = element("input", { placeholder: label, ariaLabel: label, required: true });
  box.value = drafts.get(field) ?? "";
  box.oninput = () => drafts.set(field, box.value);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (await reply({ choice, text: box.value }, "Sent your answer.")) drafts.delete(field);
  };
  return element("form", { onsubmit }, box, element("button", { className: "primary" }, "Send"));
}

function keyButton(key) {
  const onclick = () => reply({ key }, `Pressed ${key}.`);
  return element("button", { onclick, ariaLabel: key }, KEY_LABELS[key] ?? key);
}

promptBox.oninput = () => drafts.set(id, promptBox.value);
promptBox.onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) byId("prompt").requestSubmit();
};
byId("prompt").onsubmit = async (event) => {
  event.preventDefault();
  const sentTo = id;
  if (await reply({ text: promptBox.value }, "Sent your prompt.")) drafts.delete(sentTo);
  promptBox.value = drafts.get(id) ?? "";
};
byId("interrupt").onclick = () => reply({ interrupt: true }, "Interrupted.");
byId("dismiss").onclick = () => act("dismiss", {}, "Dismissed.");
byId("park").onclick = () => act("park", {}, "Parked until it changes.");
byId("go").onclick = () => act("go", {}, "tmux shows it now.");
document.addEventListener("visibilitychange", () => read());
