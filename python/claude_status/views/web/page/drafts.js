// What was typed and not sent. It is private, so it never leaves the browser, and stays only in
// this tab's session storage: until it is sent, the tab closes, a day passes or the sign-in ends.

const NAME = "drafts";
const HOUR = 3600_000;
const LIFETIME = 24 * HOUR;

let drafts = {}; // by agent, then by kind; `at` is the time of the last keystroke

export const get = (id, kind) => drafts[id]?.[kind];

export function set(id, kind, value) {
  drafts[id] = { ...drafts[id], [kind]: value || undefined, ...(value && { at: Date.now() }) };
  save();
}

// Another row has taken the agent's place.
export function handOver(id, heir) {
  const prompt = get(id, "prompt");
  if (prompt && !get(heir, "prompt")) set(heir, "prompt", prompt);
  delete drafts[id];
  save();
}

export function forget() {
  drafts = {};
  save();
}

function save() {
  const isKept = ([, { at, prompt, answer }]) => (prompt || answer) && Date.now() - at < LIFETIME;
  drafts = Object.fromEntries(Object.entries(drafts).filter(isKept));
  try {
    sessionStorage.removeItem(NAME); // first, so that a full storage keeps no text that was sent
    if (Object.keys(drafts).length) sessionStorage.setItem(NAME, JSON.stringify(drafts));
  } catch {
    // Storage is full or turned off. The drafts last until a reload.
  }
}

try {
  drafts = JSON.parse(sessionStorage.getItem(NAME)) ?? {};
  save();
} catch {
  forget();
}
setInterval(save, HOUR);
