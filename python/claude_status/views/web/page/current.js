// What is open, and whether it can be trusted. main.js sets this, and then updates every part.

export const current = {
  part: "nothing-open", // or `log`, or an agent's `now`, `diff` or `turns`
  id: null, // of the open agent
  card: undefined, // its card, while the board has one
  isWhole: false, // the diff is the whole conversation's
  isLive: false,
  isReadOnly: false,
};
