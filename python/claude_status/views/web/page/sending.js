// Sends one change at a time, says how it went, and turns the controls off meanwhile.
//
// After something new is drawn, the controls stay off for a moment too, because a tap that soon was
// meant for what came before.

import { change } from "./connection.js";
import { current } from "./current.js";
import { byId, setText } from "./dom.js";
import { READING_TIME } from "./still.js";

const OUTCOME_TIME = 4000;
const REFUSALS = { queue: "Not queued", withdraw: "Not withdrawn", go: "Not shown" };

let sendingTo; // the id of the agent to which a change is on its way
let pauseTimer, outcomeTimer;

export const events = new EventTarget(); // `sent`, once the open agent's outcome has come

export const isSending = () => sendingTo === current.id;

export function open() {
  if (!sendingTo) tell("");
}

// Gives whether the change is done.
export async function request(name, members, success) {
  const about = current.card;
  sendingTo = about.id;
  update();
  tell("Sending…");
  const { result, reason } = await change(name, { id: about.id, ...members });
  sendingTo = undefined;
  const whose = current.id === about.id ? "" : ` (${about.name})`;
  if (result === "done") {
    tell(success + whose, result);
    outcomeTimer = setTimeout(() => tell(""), OUTCOME_TIME); // or it would seem to be of later dialogs
  } else {
    tell(`${result === "refused" ? (REFUSALS[name] ?? "Not sent") : "Not confirmed"}: ${reason}.${whose}`, result);
  }
  if (!whose) {
    byId("agent-name").focus({ preventScroll: true }); // the button may be about to go
    pause();
    events.dispatchEvent(new Event("sent"));
  }
  update();
  return result === "done";
}

export function pause() {
  clearTimeout(pauseTimer);
  pauseTimer = setTimeout(() => {
    pauseTimer = undefined;
    update();
  }, READING_TIME);
  update();
}

export function update() {
  const isOff = !current.isLive || !current.card || Boolean(sendingTo || pauseTimer);
  for (const fieldset of byId("now").querySelectorAll(".controls")) fieldset.disabled = isOff;
}

function tell(text, result = "") {
  clearTimeout(outcomeTimer);
  setText(byId("outcome"), text);
  byId("outcome").className = result;
}
