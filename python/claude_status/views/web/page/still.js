// Keeps the page from moving under a finger.
//
// A tap was aimed at what the page showed a moment earlier. So a list keeps its place when it
// changes, nothing moves during a press, and what has just taken another's place takes no tap.

export const READING_TIME = 800;
const SLACK = 8; // pixels at the edge of a target, where nobody aims
const CLICK_DELAY = 100; // from the end of a press
const LONGEST_PRESS = 2000;

const waiting = new Set();
let pressTimer;

// Safari has no scroll anchoring. At the top, a new first item is meant to be seen.
export function keepPlace(scroller, selector, change) {
  const before = scroller.scrollTop > 0 ? inView(scroller, selector) : [];
  change();
  const shifts = before
    .filter(({ node }) => node.isConnected)
    .map(({ node, box }) => node.getBoundingClientRect().top - box.top);
  // The first item that has kept its neighbour, since one may have gone elsewhere in the list.
  const shift = shifts.find((each, index) => Math.abs(each - shifts[index + 1]) < 1)
    ?? shifts.sort((one, other) => Math.abs(one) - Math.abs(other))[0];
  if (Math.abs(shift) >= 1) scroller.scrollTop += shift;
}

export function guardTaps(scroller, selector, change) {
  const before = inView(scroller, selector);
  change();
  for (const { node, box } of before.length ? inView(scroller, selector) : []) {
    if (!before.some((former) => former.node !== node && overlap(former.box, box))) continue;
    node.classList.add("moved");
    clearTimeout(node.settling);
    node.settling = setTimeout(() => node.classList.remove("moved"), READING_TIME);
  }
}

export function afterPress(draw) {
  if (pressTimer) waiting.add(draw);
  else draw();
}

export function inView(scroller, selector) {
  const { top, bottom } = scroller.getBoundingClientRect();
  return Array.from(scroller.querySelectorAll(selector), (node) => ({ node, box: node.getBoundingClientRect() }))
    .filter(({ box }) => box.height && box.bottom > top && box.top < bottom);
}

function overlap(one, other) {
  const along = (start, end) => Math.min(one[end], other[end]) - Math.max(one[start], other[start]);
  return along("top", "bottom") > SLACK && along("left", "right") > SLACK;
}

function endPressIn(delay) {
  clearTimeout(pressTimer);
  pressTimer = setTimeout(() => {
    pressTimer = undefined;
    for (const draw of waiting) draw();
    waiting.clear();
  }, delay);
}

addEventListener("pointerdown", () => endPressIn(LONGEST_PRESS), true);
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => endPressIn(CLICK_DELAY), true);
