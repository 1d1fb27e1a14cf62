// What finished, asked, failed or died, newest first.

import { call } from "./connection.js";
import { current } from "./current.js";
import { arrange, byId, element, showText } from "./dom.js";
import { keepPlace } from "./still.js";
import { clockTime, duration } from "./times.js";

const LOOKS = {
  asked: ["question", "?"], failed: ["error", "✗"], died: ["error", "✗"], finished: ["done", "✓"],
};
let isReading = false;
let hasNews = false;

export async function update() {
  if (current.part !== "log") return;
  if (!current.isLive) return tell("The log cannot be read: there is no connection.");
  hasNews = true;
  if (isReading) return;
  isReading = true;
  hasNews = false;
  const found = await call("log").catch((error) => error);
  isReading = false;
  if (found instanceof Error) tell(`The log cannot be read: ${found.message}.`);
  else draw(found.reverse());
  if (hasNews) update();
}

export const forget = () => byId("entries").replaceChildren();

const holdingStill = (change) => keepPlace(byId("pane"), "#entries li", change);

const tell = (text) => holdingStill(() => showText(byId("no-entries"), text));

function draw(entries) {
  const drawn = new Map(Array.from(byId("entries").children, (node) => [node.key, node]));
  const nodes = entries.map((entry) => {
    const key = JSON.stringify(entry);
    const node = drawn.get(key) ?? Object.assign(item(entry), { key });
    drawn.delete(key);
    return node;
  });
  holdingStill(() => {
    arrange(byId("entries"), nodes);
    showText(byId("no-entries"), nodes.length ? "" : "Nothing has happened yet.");
  });
}

function item({ at, event, name, agent, place, waited }) {
  const [state, glyph] = LOOKS[event] ?? ["idle", "·"];
  const part = (className, text) => element("span", { className }, text, " ");
  return element(
    "li",
    { className: `card ${state}` },
    element("span", { className: "glyph", ariaHidden: "true" }, glyph),
    part("name", name),
    part("age", clockTime(at)),
    part("words", `${event}, ${waited === null ? "still waits" : `waited ${duration(waited)}`}`),
    part("about", `${agent} · ${place}`),
  );
}
