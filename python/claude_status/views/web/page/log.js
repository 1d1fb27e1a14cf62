// What finished, asked, failed or died, newest first.

import { call } from "./connection.js";
import { byId, clockTime, duration, element, showText } from "./dom.js";

const LOOKS = {
  asked: ["question", "?"], failed: ["error", "✗"], died: ["error", "✗"], finished: ["done", "✓"],
};
let isReading = false;

export async function update() {
  if (isReading) return;
  isReading = true;
  try {
    const entries = await call("log");
    byId("entries").replaceChildren(...entries.reverse().map(item));
    showText(byId("no-entries"), entries.length ? "" : "Nothing has happened yet.");
  } catch (error) {
    showText(byId("no-entries"), `The log cannot be read: ${error.message}.`);
  }
  isReading = false;
}

function item({ at, event, name, agent, place, waited }) {
  const [state, glyph] = LOOKS[event] ?? ["idle", "·"];
  const part = (className, text) => element("span", { className }, text, " ");
  return element(
    "li",
    { className: `card ${state}` },
    element("span", { className: "glyph", ariaHidden: "true" }, glyph),
    part("name", name),
    part("age", clockTime(new Date(at * 1000))),
    part("words", `${event}, ${waited === null ? "still waits" : `waited ${duration(waited)}`}`),
    part("about", `${agent} · ${place}`),
  );
}
