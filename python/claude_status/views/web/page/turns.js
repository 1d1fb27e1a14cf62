// The open agent's conversation, from its log. The newest turn is first, so scrolling goes back.

import { call } from "./connection.js";
import { current } from "./current.js";
import { element } from "./dom.js";
import { fetchesMore, reviewTab } from "./review.js";
import { prose } from "./text.js";
import { clockTime } from "./times.js";

export const { open, update } = reviewTab({
  part: "turns", name: "turns", subject: "Its turns", members: () => ({ before: "" }), draw,
});

function draw({ turns, earlier }) {
  const { id } = current;
  const end = element("p", { className: "hint" }, turns.length || earlier ? "The conversation began here." : "It has had no turn yet.");
  if (!earlier) return [...turns.map(turn), end];
  const button = element("button", { className: "more" }, "Earlier turns");
  return [...turns.map(turn), fetchesMore(button, async () => {
    const found = await call("turns", { id, before: earlier });
    earlier = found.earlier;
    button.before(...found.turns.map(turn), ...(earlier ? [] : [end]));
    return Boolean(earlier);
  })];
}

function turn({ at, prompt, reply }) {
  const said = reply.length ? prose(reply) : [element("p", { className: "hint" }, "It has said nothing in this turn.")];
  return element(
    "div",
    { className: "turn" },
    element("h2", {}, at ? `You, ${clockTime(at)}` : "You"),
    element("p", { className: "asked", tabIndex: 0, hidden: !prompt }, prompt),
    element("div", { className: "panel prose" }, ...said),
  );
}
