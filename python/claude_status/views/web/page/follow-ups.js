// The open agent's queued prompts, and those that could not be delivered.

import { call } from "./connection.js";
import { current } from "./current.js";
import { arrange, byId, element, setText, showText } from "./dom.js";
import { putBack } from "./prompt.js";
import { request } from "./sending.js";

let items = new Map(); // by id

export const open = () => draw([]);

// Gives what `draw` takes.
export async function read() {
  if (!current.card.hasFollowUps) return [];
  return call("follow_ups", { id: current.id, known: [...items.keys()] }).catch((error) => error);
}

export function draw(found) {
  const hasFailed = found instanceof Error;
  showText(byId("follow-ups-trouble"), hasFailed ? `Its queued prompts cannot be read: ${found.message}.` : "");
  if (hasFailed) return;
  items = new Map(found.map((each) => [each.id, fill(items.get(each.id) ?? newItem(each), each)]));
  arrange(byId("follow-ups").querySelector("ol"), Array.from(items.values(), ({ node }) => node));
  byId("follow-ups").hidden = !items.size;
}

function newItem({ id: followUp, text, shown }) {
  const { id } = current;
  const withdraw = (success) => request("withdraw", { followUp }, success);
  const takeBack = async () => (await withdraw("It is back in the box.")) && putBack(id, text);
  const words = element("p", {});
  const edit = element("button", { onclick: takeBack }, "Edit");
  const drop = element("button", { onclick: () => withdraw("Withdrawn.") });
  const buttons = element("div", { className: "buttons" }, edit, drop);
  const node = element("li", {}, words, element("pre", { tabIndex: 0 }, shown), buttons);
  return { node, words, edit, drop };
}

function fill(item, { words, hasFailed, canWithdraw }) {
  item.node.className = hasFailed ? "failed" : "";
  setText(item.words, words);
  setText(item.drop, hasFailed ? "Discard" : "Withdraw");
  item.drop.disabled = item.edit.disabled = !canWithdraw;
  item.edit.hidden = current.card.hasGone;
  return item;
}
