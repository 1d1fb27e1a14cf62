// run_shim.mjs AGENT SHIM < lines: plays a trace's lines to a shim, in place of the agent.
// Prints, for each line, the [event, payload] pairs that the shim sent to the hook.
import childProcess from "node:child_process";
import { EventEmitter } from "node:events";
import { readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const [agent, source] = process.argv.slice(2);
let sent = [];
const record = (args, input) => sent.push([args[1], JSON.parse(input)]);
childProcess.spawnSync = (_hook, args, { input }) => record(args, input);
childProcess.spawn = (_hook, args) => {
  const child = Object.assign(new EventEmitter(), { unref() {}, stdin: new EventEmitter() });
  child.stdin.end = (input) => record(args, input) && child.emit("exit");
  return child;
};
syncBuiltinESMExports();
process.title = agent;
const shim = await import(`data:text/javascript,${encodeURIComponent(source)}`);

async function opencode() {
  const plugin = await shim.ClaudeStatus({ directory: "/home/user/project" });
  return ({ hook }) =>
    hook.plugin_hook ? plugin[hook.plugin_hook]?.(hook.input) : plugin.event?.({ event: hook });
}

function pi() {
  const handlers = {};
  shim.default({ on: (name, handler) => (handlers[name] = handler) });
  let answer, compaction;
  const dialog = () => new Promise((resolve) => (answer = resolve));
  const ui = { confirm: dialog, select: dialog };
  return ({ hook, ctx }) => {
    // These three stand for what an old Pi shows to an extension without an event.
    if (hook.type === "dialog_open") return void ui[hook.method]("A dialog");
    if (hook.type === "dialog_close") return answer();
    if (hook.type === "compaction_abort") return compaction.abort();
    if (hook.type === "session_before_compact") {
      compaction = new AbortController();
      hook.signal = compaction.signal;
    }
    const sessionManager = { getSessionId: () => ctx.sessionId };
    return handlers[hook.type]?.(hook, { ...ctx, ui, sessionManager });
  };
}

const play = shim.ClaudeStatus ? await opencode() : pi();
const all = [];
for (const line of JSON.parse(readFileSync(0, "utf8"))) {
  all.push((sent = []));
  if (line.hook) await play(line);
  await new Promise(setImmediate);
}
console.log(JSON.stringify(all));
