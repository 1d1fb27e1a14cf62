const nothing = () => ({});
// An ordinary tool call starts no process. So progress is told only while it ends a retry, and a
// call's arguments wait here until it opens a dialog.
let retries = false;
const running = new Map();
function endsRetry() {
  const did = retries;
  retries = false;
  return did;
}
function call({ toolCallId, toolName }) {
  const { command, path, url, questions } = running.get(toolCallId) ?? {};
  return { toolCallId, toolName, args: { command, path, url, questions } };
}
// Pi's title overwrites its arguments, and `restore` must know its limits. A key stays here.
const launch = () => ({
  arguments: process.argv
    .slice(2)
    .map((word, n, all) => (all[n - 1] === "--api-key" ? "" : word.replace(/^(--api-key=).*/s, "$1"))),
});

// The fields that pi.py and omp.py read, by event. Nothing means that the event is of no use.
const SHARED = {
  session_start: nothing,
  before_agent_start: nothing,
  agent_start: nothing,
  after_provider_response: ({ status }) => status === 200 && endsRetry() && { status },
  agent_end: ({ messages, willContinue }) => {
    const { stopReason, errorMessage, content } = messages?.at(-1) ?? {};
    const text = Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : "";
    retries ||= stopReason === "error";
    running.clear();
    return { stopReason, willContinue, errorMessage, text };
  },
  session_compact: nothing,
  session_shutdown: ({ reason }) => ({ reason }),
};
const FIELDS = {
  pi: {
    ...SHARED,
    session_start: launch,
    before_agent_start: launch,
    session_before_compact: nothing,
    agent_settled: ({ aborted }) => ({ aborted }),
    session_compact_failed: ({ aborted, errorMessage }) => ({ aborted, errorMessage }),
    ui_prompt_start: ({ kind, title }) => ({ kind, title }),
    ui_prompt_end: nothing,
  },
  omp: {
    ...SHARED,
    // Not session_before_compact: a handler for it turns background compaction off.
    "session.compacting": nothing,
    auto_compaction_start: nothing,
    auto_compaction_end: nothing,
    session_switch: nothing,
    session_branch: nothing,
    auto_retry_start: ({ errorMessage }) => {
      retries = true;
      return { errorMessage };
    },
    tool_execution_start: (event) => {
      running.set(event.toolCallId, event.args);
      return (endsRetry() || event.toolName === "ask") && call(event);
    },
    tool_execution_end: (event) => {
      running.delete(event.toolCallId);
      return event.toolName === "ask" && call(event);
    },
    tool_approval_requested: (event) => ({ ...call(event), input: running.get(event.toolCallId) }),
    tool_approval_resolved: call,
  },
};

// Pi adds up its context when asked, so we ask only where a run or a conversation begins or ends.
const MEASURED = /^(agent_(start|end)|session_(start|switch|branch|compact))$/;
function contextOf(ctx) {
  try {
    return ctx.getContextUsage();
  } catch {}
}

// Before 0.84.4 no event tells of a dialog, and none has a confirmation's text. But extensions
// share one `ui` object.
const WATCHED = Symbol.for("claude-status");
function watchDialogs(ui) {
  const watched = ui[WATCHED];
  ui[WATCHED] = send; // after /reload, the new copy of this file takes over
  if (watched) return;
  let open = 0;
  const tell = quietly((event, fields) => ui[WATCHED](event, fields));
  for (const kind of ["confirm", "select", "input", "editor", "custom"]) {
    const show = ui[kind];
    if (typeof show !== "function") continue;
    ui[kind] = async (...args) => {
      const [title, message] = args.map((arg) => (typeof arg === "string" ? arg : undefined));
      if (!open++) {
        tell("ui_prompt_start", { kind, title, message: kind === "confirm" ? message : undefined });
      }
      try {
        return await show.apply(ui, args);
      } finally {
        if (!--open) tell("ui_prompt_end", {});
      }
    };
  }
}

export default function (pi) {
  // The two can share a folder, and then each loads the other's copy of this file too.
  if (DISABLED || AGENT !== (process.title === "omp" ? "omp" : "pi")) return;
  for (const [name, pick] of Object.entries(FIELDS[AGENT])) {
    const forward = (event, ctx) => {
      const fields = ctx.hasUI && pick(event); // a subagent has no UI
      if (!fields) return;
      const { sessionManager, cwd } = ctx;
      const session = { session_id: sessionManager.getSessionId(), log: sessionManager.getSessionFile?.(), cwd };
      if (MEASURED.test(name)) session.context = contextOf(ctx);
      const isWhole = "input" in fields; // the user will approve what it says
      (name === "session_shutdown" ? sendLast : send)(name, { ...session, ...fields }, undefined, isWhole);
      if (name === "session_start" && AGENT === "pi") watchDialogs(ctx.ui);
      if (name === "session_before_compact") {
        const cancelled = () => send("session_compact_failed", { ...session, aborted: true });
        event.signal?.addEventListener("abort", quietly(cancelled), { once: true });
      }
    };
    quietly(() => pi.on(name, quietly(forward)))();
  }
}
