// How many agents wait: in the heading, the tab's title and icon, and a home screen's icon.

import { waiting } from "./board.js";
import { current } from "./current.js";
import { byId, element, setText } from "./dom.js";

let shownMark;

export function update() {
  const count = waiting().length;
  const isStale = !current.isLive;
  const mark = isStale ? "?" : count ? String(count) : "";
  if (mark === shownMark) return;
  shownMark = mark;
  document.title = isStale ? "(offline) Agents" : count ? `(${count}) Agents` : "Agents";
  byId("icon").href = mark ? icon(mark, isStale ? "#b4b7bd" : "#f5c518") : "icon.png";
  if (isStale) return;
  setText(byId("count"), count > 1 ? `${count} need you` : count ? "1 needs you" : "Nothing waits");
  showOnHomeScreen();
}

export function showOnHomeScreen() {
  navigator.setAppBadge?.(waiting().length).catch(() => {});
}

function icon(text, colour) {
  const canvas = element("canvas", { width: 64, height: 64 });
  const pen = canvas.getContext("2d");
  pen.fillStyle = colour;
  pen.arc(32, 32, 32, 0, 2 * Math.PI);
  pen.fill();
  Object.assign(pen, { fillStyle: "#131416", font: "bold 44px sans-serif", textAlign: "center" });
  pen.fillText(text, 32, 48, 54);
  return canvas.toDataURL();
}

// iOS shows the count only with the permission for notifications, and asks for that only on a tap.
const offer = byId("offer-count");
offer.hidden = !(navigator.standalone && navigator.setAppBadge && window.Notification?.permission === "default");
offer.onclick = async () => {
  offer.hidden = (await Notification.requestPermission()) !== "default";
  showOnHomeScreen();
};
