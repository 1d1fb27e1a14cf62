// What the tabs for changes and turns share. Each is read when it is opened, and then holds still:
// if the agent moves on, its button offers the latest.

import { call } from "./connection.js";
import { current } from "./current.js";
import { byId, setText, showText } from "./dom.js";

// `members()` are those of the call. `draw(found)` gives the tab's contents.
export function reviewTab({ part, name, subject, members, draw }) {
  const [button, status, contents] = [".refresh", ".status", ".contents"].map((each) => byId(part).querySelector(each));
  const progress = () => JSON.stringify([current.card?.since, current.card?.changes]);
  let asked, readAt; // the call's members, and the agent's progress at that time
  let reads = 0;
  let wantsRead = false;

  function open() {
    asked = undefined;
    reads++;
    for (const more of contents.querySelectorAll(".more")) nearView.unobserve(more);
    contents.replaceChildren();
  }

  function update() {
    if (current.isLive) for (const more of cutOff.splice(0)) if (more.isConnected) nearView.observe(more);
    if (current.part !== part) {
      // Nobody is reading, so it need not hold still.
      wantsRead ||= readAt !== progress() || current.card?.group === "working";
      return;
    }
    const wanted = JSON.stringify(members());
    if (wanted !== asked || wantsRead) {
      open();
      asked = wanted;
      wantsRead = !current.isLive || !current.card;
      if (!wantsRead) read();
      else showText(status, `${subject} cannot be read: ${current.isLive ? "that agent has gone" : "there is no connection"}.`);
    }
    const isBehind = !wantsRead && readAt !== progress();
    button.disabled = !current.isLive || !current.card;
    button.classList.toggle("primary", isBehind);
    setText(button, isBehind ? "Show latest" : "Refresh");
  }

  async function read() {
    const turn = reads;
    readAt = progress();
    showText(status, "Reading…");
    const found = await call(name, { id: current.id, ...members() }).catch((error) => error);
    if (turn !== reads) return;
    showText(status, found instanceof Error ? `${subject} cannot be read: ${found.message}.` : "");
    if (!(found instanceof Error)) contents.replaceChildren(...draw(found));
    else wantsRead = !current.isLive; // once the line is back
  }

  button.onclick = () => {
    wantsRead = true;
    update();
  };
  return { open, update };
}

const cutOff = []; // the buttons whose fetch went with the line
const nearView = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && target.click()),
  { root: byId("pane"), rootMargin: "150% 0px" },
);

// Makes a button fetch more by itself as it nears the view. `more()` gives whether any is left.
// After a failure it says why, and waits for a tap, or for the line to come back.
export function fetchesMore(button, more) {
  const label = button.textContent;
  button.onclick = async () => {
    nearView.unobserve(button);
    button.disabled = true;
    try {
      if ((await more()) && button.isConnected) nearView.observe(button);
      else button.remove();
      setText(button, label);
    } catch ({ message }) {
      setText(button, `${label}: ${message}. Try again`);
      if (!current.isLive) cutOff.push(button);
    }
    button.disabled = false;
  };
  nearView.observe(button);
  return button;
}
