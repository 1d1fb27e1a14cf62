import { spawn, spawnSync } from "node:child_process";

const DISABLED = process.env.CLAUDE_STATUS_DISABLE === "1";
const queue = [];
let sending = false;

// Long text keeps its start and its end, which is where a failure or a question would be.
const shorten = (_key, value) =>
  typeof value === "string" && value.length > 8000
    ? `${value.slice(0, 4000)}\n${value.slice(-4000)}`
    : value;

// Wraps a handler, so that nothing we do can reach the agent: no error and no result.
const quietly = (handler) => (first, second) => {
  try {
    handler(first, second);
  } catch {}
};

// One hook at a time keeps the events in order. The agent never waits for one.
// With `onReply`, the hook stays until the user replies, or until the returned function is called.
function send(event, payload, onReply, isWhole) {
  const job = { event, input: JSON.stringify(payload, isWhole ? undefined : shorten), onReply };
  if (queue.push(job) > 256) queue.shift();
  if (!sending) sendNext();
  return () => {
    job.onReply = undefined;
    job.waiter?.kill();
  };
}

function sendNext() {
  sending = queue.length > 0;
  if (!sending) return;
  const job = queue.shift();
  let over = false;
  let deadline;
  const next = () => {
    if (over) return;
    over = true;
    clearTimeout(deadline);
    sendNext();
  };
  try {
    const stdio = ["pipe", job.onReply ? "pipe" : "ignore", "ignore"];
    const child = spawn(HOOK, [AGENT, job.event, ...(job.onReply ? ["--wait"] : [])], { stdio });
    // Not spawn's own timeout, whose timer would hold up the agent's exit.
    deadline = setTimeout(() => child.kill(), 5000);
    deadline.unref();
    child.on("error", next).on("exit", next).unref();
    child.stdin.on("error", () => {}).end(job.input);
    if (job.onReply) awaitReply(job, child, next);
  } catch {
    next();
  }
}

// The hook prints an empty line once the event is in the inbox, and then the reply, if one comes.
function awaitReply(job, child, next) {
  let printed = "";
  child.stdout.setEncoding("utf8").on("data", (more) => {
    printed += more;
    job.waiter = child;
    if (!job.onReply) child.kill();
    next();
  });
  child.stdout.on("end", async () => {
    try {
      await job.onReply(JSON.parse(printed));
    } catch {}
  });
  child.stdout.unref?.();
}

// For the goodbye, after which nothing asynchronous would run.
function sendLast(event, payload) {
  queue.length = 0;
  const stdio = ["pipe", "ignore", "ignore"];
  spawnSync(HOOK, [AGENT, event], { input: JSON.stringify(payload), stdio, timeout: 500 });
}
