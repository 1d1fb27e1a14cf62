// The box for the next prompt, which is sent to an agent at rest and queued for a busy one.
// While it holds text or the focus it stays, whatever the agent does.

import { current } from "./current.js";
import { byId, forCode, setText } from "./dom.js";
import * as drafts from "./drafts.js";
import { request } from "./sending.js";

const form = byId("prompt");
const box = forCode(form.querySelector("textarea"));
const button = form.querySelector("button");
let send; // a function of the text, while the agent takes any

export function open() {
  box.value = drafts.get(current.id, "prompt") ?? "";
}

// `act` is as in agent.js.
export function draw(shown, act) {
  const verb = shown?.verbs.includes("prompt") ? "prompt" : shown?.can_queue && "queue";
  send = {
    prompt: (text) => act({ verb, text }, "Sent your prompt."),
    queue: (text) => request("queue", { text }, "Queued until its turn has ended well."),
  }[verb];
  // Beside a dialog, an open box would pass for the way to answer it.
  const isOffered = verb && (verb === "prompt" || shown.kind !== "dialog");
  form.hidden = !(isOffered || box.value || document.activeElement === box);
  form.dataset.verb = verb || "";
  byId("offer-queue").hidden = !verb || !form.hidden;
  button.disabled = !verb;
  setText(button, verb === "queue" ? "Queue" : "Send");
  box.placeholder = verb === "queue" ? "Next prompt, for when this turn has ended" : "Next prompt";
}

// After any text that is there already.
export function putBack(id, text) {
  drafts.set(id, "prompt", [drafts.get(id, "prompt"), text].filter(Boolean).join("\n\n"));
  if (id !== current.id) return;
  open();
  reveal();
}

function reveal() {
  form.hidden = false;
  byId("offer-queue").hidden = true;
  box.focus();
}

box.oninput = () => drafts.set(current.id, "prompt", box.value);
byId("offer-queue").onclick = reveal;
form.onsubmit = async (event) => {
  event.preventDefault();
  const [id, text] = [current.id, box.value];
  if (!(await send(text))) return;
  const typed = drafts.get(id, "prompt") ?? ""; // the user may have written on meanwhile
  drafts.set(id, "prompt", typed.startsWith(text) ? typed.slice(text.length) : typed);
  open();
};
