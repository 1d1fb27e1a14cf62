// The key that opens the socket. tokens.py says why there is one, and how it outlasts the storage.

const WANTED_FOR = 3_600_000;

let key = new URLSearchParams(location.hash.slice(1)).get("key");

export const hasKey = () => Boolean(key);

// A push's link may find the browser signed out. sign-in.html notes the same.
export function noteWanted() {
  if (location.hash.includes("agent=")) localStorage.setItem("wanted", `${Date.now()} ${location.hash}`);
}

export async function prove(challenge) {
  key = localStorage.getItem("key") || key || (await fetchKey({ cache: "force-cache" }));
  if (key) localStorage.setItem("key", key);
  if (!key || !isSecureContext) return key;
  const bytes = (text) => new TextEncoder().encode(text);
  const method = { name: "HMAC", hash: "SHA-256" };
  const signer = await crypto.subtle.importKey("raw", bytes(key), method, false, ["sign"]);
  const signature = new Uint8Array(await crypto.subtle.sign(method, signer, bytes(challenge)));
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Empty if it is refused. A proxy's error is no refusal.
async function fetchKey(options) {
  const response = await fetch("/key", options);
  if (response.status >= 500) throw new Error("the view is down");
  return response.ok ? response.text() : "";
}

function takeWanted() {
  const [at, place] = (localStorage.getItem("wanted") ?? "").split(" ");
  localStorage.removeItem("wanted");
  return Date.now() - at < WANTED_FOR ? place : "";
}

if (key) {
  localStorage.setItem("key", key);
  history.replaceState(null, "", `/${takeWanted()}`);
}
key = localStorage.getItem("key");
// Only as the page loads: by a later time, someone else may have the port.
if (key) fetchKey({ cache: "reload", headers: { "X-Key": key } }).catch(() => {});
