// Words for times, in the browser's own zone. Times are in seconds, by the server's clock.

import { now } from "./connection.js";

const DAY = 86400;

export function duration(seconds) {
  for (const [unit, size] of [["d", DAY], ["h", 3600], ["m", 60]]) {
    if (seconds >= size) return Math.floor(seconds / size) + unit;
  }
  return `${Math.max(0, Math.floor(seconds))}s`;
}

// Under a minute is "now", so that a page at rest need not redraw each second.
export const age = (since) => (now() - since < 60 ? "now" : duration(now() - since));

export function timeLeft(seconds) {
  const minutes = Math.ceil(seconds / 60);
  if (seconds <= 59) return `${Math.ceil(seconds)}s`;
  if (minutes < 60 || seconds >= DAY) return duration(minutes * 60);
  return `${Math.floor(minutes / 60)}h${minutes % 60 ? ` ${minutes % 60}m` : ""}`;
}

export function clockTime(at, otherDay = { month: "short", day: "numeric" }) {
  const date = new Date(at * 1000);
  const isToday = date.toDateString() === new Date(now() * 1000).toDateString();
  return date.toLocaleString([], { ...(isToday ? {} : otherDay), hour: "numeric", minute: "2-digit" });
}

// As in views/resets.py. Rounded up, so that the limit is over at the minute that we name.
export function resetWords(at) {
  if (at <= now()) return "limit has reset";
  return `resets ${clockTime(Math.ceil(at / 60) * 60, at - now() < 6 * DAY ? { weekday: "short" } : undefined)}`;
}
