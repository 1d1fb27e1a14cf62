import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";

// OpenCode keeps its tool calls in a database, and a hook for each would slow it. So a session at
// work has a private log of them, which the tracker follows. It is deleted when the work ends.
const callLogs = new Map(); // by session: the log's folder, and the ids of the calls that run
const LOG_NAME = "calls.jsonl";

// Returns the log's path, or nothing if it cannot be made.
function openCallLog(session) {
  try {
    if (!callLogs.has(session)) {
      if (!callLogs.size) process.once("exit", closeCallLogs);
      callLogs.set(session, { folder: mkdtempSync(`${tmpdir()}/claude-status-`), running: new Set() });
    }
    return `${callLogs.get(session).folder}/${LOG_NAME}`;
  } catch {}
}

// The tokens of an answer, added up as OpenCode does for its own screen.
const tokensOf = ({ input, output, reasoning, cache }) =>
  [input, output, reasoning, cache?.read, cache?.write].reduce((sum, part) => sum + (part ?? 0), 0);

// With no tool, the call has ended. Only the arguments that name a call's target are written.
// The context's size rides along, so that it costs no line and no process of its own.
const logCall = quietly((session, { id, tool, input, context }) => {
  const { folder, running } = callLogs.get(session);
  if (running.has(id) === Boolean(tool)) return;
  running[tool ? "add" : "delete"](id);
  const { command, pattern, query, url, filePath, path, description } = input ?? {};
  const entry = { id, tool, input: { command, pattern, query, url, filePath, path, description }, context };
  appendFileSync(`${folder}/${LOG_NAME}`, `${JSON.stringify(entry, shorten)}\n`);
});

const closeCallLog = quietly((session) => {
  const { folder } = callLogs.get(session);
  callLogs.delete(session);
  if (!callLogs.size) process.off("exit", closeCallLogs);
  rmSync(folder, { recursive: true });
});

function closeCallLogs() {
  for (const session of callLogs.keys()) closeCallLog(session);
}
