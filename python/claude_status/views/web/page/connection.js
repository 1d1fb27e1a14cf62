// The socket to the server, which reconnects by itself. open_page.py describes its messages.
// Nothing that comes over it may make the page load another: see tokens.py for who may be there.

import { hasKey, noteWanted, prove } from "./key.js";

const SIGNED_OUT = 4401;
const FULL = 4429;
const SILENCE = 20_000; // the server speaks every 10 s
const LONGEST_PAUSE = 5000;
const MAX_MESSAGE = 1 << 20; // as in server.py, which would hang up
const LIFETIME = 15; // seconds in which a change may begin
const WATCH_PAUSE = 2000; // well within WATCH_SECONDS of web_server.py
const REVOKED = "This browser's sign-in was revoked.";
const NO_KEY = "This browser has deleted its sign-in, so it needs a new link.";

const calls = new Map(); // those not yet answered, by serial
let listener, socket, timer;
let serial = 0;
let failures = 0;
let heardAt = 0;
let clockOffset = 0;
let lastNow = 0; // the server's time of its last message
let watchedId = null;
let watchTimer;
let isGreeted = false; // this socket has brought a board

// By the server's clock, in seconds.
export const now = () => Date.now() / 1000 + clockOffset;

// `handlers` has onBoard(board or undefined), onStale(cause) and onSignedOut(why).
export function connect(handlers) {
  listener = handlers;
  open();
  // A phone that wakes may hold a socket that died while it slept.
  document.addEventListener("visibilitychange", () => {
    if (!document.hidden && timer && Date.now() - heardAt > SILENCE / 2) lose("Reconnecting", 0);
    else renewWatch();
  });
}

// Names the agent that is open, or null. While the page is visible and live, it gets no push.
export function watch(id) {
  if ((id ?? null) === watchedId) return;
  watchedId = id ?? null;
  renewWatch(document.hidden ? undefined : lastNow);
}

// watches.py describes this call.
function renewWatch(seen) {
  clearTimeout(watchTimer);
  if (!isGreeted) return;
  const id = document.hidden ? null : watchedId;
  call("watch", { id, sent: now(), seen }).then(() => {
    clearTimeout(watchTimer);
    if (id) watchTimer = setTimeout(renewWatch, WATCH_PAUSE);
  }, () => {});
}

// A call is never queued or repeated. An error has `wasSent` if the server may have got the call.
export function call(name, members = {}) {
  return new Promise((resolve, reject) => {
    if (socket?.readyState !== WebSocket.OPEN) throw new Error("there is no connection");
    const message = JSON.stringify({ ...members, call: name, serial: ++serial });
    if (new Blob([message]).size >= MAX_MESSAGE) throw new Error("the text is longer than 100 KiB");
    const fail = (reason) => reject(Object.assign(new Error(reason), { wasSent: true }));
    calls.set(serial, { resolve, fail });
    socket.send(message);
  });
}

// Gives { result, reason }, and not before the server would refuse to begin with the change.
export async function change(name, members) {
  const expired = new Promise((resolve) => setTimeout(resolve, LIFETIME * 1000));
  try {
    return await call(name, { ...members, expires: now() + LIFETIME });
  } catch ({ message, wasSent }) {
    if (!wasSent) return { result: "refused", reason: message };
    await expired;
    return { result: "unknown", reason: `${message}. If it has not arrived by now, it never will` };
  }
}

function schedule(action, delay) {
  clearTimeout(timer);
  timer = action && setTimeout(action, delay);
}

function open() {
  socket = new WebSocket(`${location.origin.replace("http", "ws")}/socket`);
  socket.onmessage = (event) => hear(JSON.parse(event.data), event.target);
  socket.onclose = ({ code }) => {
    if (code === SIGNED_OUT) return signOut(hasKey() ? REVOKED : NO_KEY);
    lose(code === FULL ? "Too many pages are open" : "Reconnecting");
    // A socket does not tell why it was refused.
    fetch("/", { method: "HEAD" }).then(({ status }) => {
      if (status === 401) signOut(REVOKED);
    }, () => {});
  };
  schedule(() => lose("Reconnecting"), SILENCE);
}

async function hear(message, from) {
  if (message.challenge) {
    return prove(message.challenge).then((proof) => from.send(proof), () => from.close());
  }
  lastNow = message.now;
  clockOffset = message.now - Date.now() / 1000; // a slow line can only make a call expire sooner
  if (message.serial) {
    const { resolve, fail } = calls.get(message.serial);
    calls.delete(message.serial);
    return "error" in message ? fail(message.error) : resolve(message.result);
  }
  failures = 0;
  heardAt = Date.now();
  schedule(() => lose("Reconnecting"), SILENCE);
  if (message.trouble) listener.onStale(message.trouble);
  else listener.onBoard(message.board);
  if (message.board && !isGreeted) {
    isGreeted = true;
    if (watchedId) renewWatch();
  }
}

function drop() {
  socket.onmessage = socket.onclose = null;
  socket.close();
  isGreeted = false;
  for (const { fail } of calls.values()) fail("the connection broke");
  calls.clear();
}

function lose(cause, pause = Math.min(250 * 2 ** failures++, LONGEST_PAUSE)) {
  drop();
  schedule(open, pause);
  listener.onStale(cause);
}

function signOut(why) {
  noteWanted();
  drop();
  schedule(null);
  listener.onSignedOut(why);
}
