const reply = (p) => ({ id: p.requestID, reply: p.reply });
// The fields that opencode.py reads, by event. Nothing means that the event is of no use to it.
const FIELDS = {
  "session.status": (p) => ({ status: p.status.type, message: p.status.message, next: p.status.next }),
  "session.error": (p) => ({ name: p.error?.name, message: p.error?.data?.message }),
  "session.compacted": () => ({}),
  "experimental.session.compacting": () => ({}),
  "permission.asked": ({ id, permission, patterns, always, metadata }) => ({
    id,
    permission,
    patterns,
    command: metadata?.command,
    always,
    // A patch's list of files repeats each one whole, before and after.
    metadata: { ...metadata, files: metadata?.files?.map((file) => file.relativePath) },
  }),
  "question.asked": ({ id, questions }) => ({ id, questions }),
  "permission.replied": reply,
  "question.replied": reply,
  "question.rejected": reply,
  "message.updated": ({ info }) => {
    if (info.role !== "assistant") return;
    return { answered: Boolean(info.time?.completed) && !info.error && info.finish !== "tool-calls" };
  },
  "message.part.updated": ({ part }) => {
    if (part.type === "step-start") return {};
    if (part.tool === "suggest") return { answered: true }; // Kilo rests while it offers a next step
    if (part.type === "text" && part.time?.end && !part.synthetic) return { text: part.text };
  },
};

// Each step of a turn says "busy" again, starts a part and may have words. A process for each would
// slow the agent, so `turn` remembers what the reader knows, and keeps the words for the end.
function news(turn, type, fields) {
  if ("answered" in fields) return void (turn.answered = fields.answered);
  if (type === "message.part.updated") {
    if (fields.text && !turn.compacts) turn.words = fields.text;
    turn.said = fields.text; // a step's start has none
    const recovered = turn.retries;
    turn.retries = false;
    return recovered && {};
  }
  const wasBusy = turn.busy;
  turn.busy = fields.status === "busy";
  if (["retry", "offline"].includes(fields.status)) turn.retries = true;
  if (type === "experimental.session.compacting") turn.compacts = true;
  if (type === "session.compacted") turn.compacts = false;
  if (fields.status === "idle") return { ...fields, text: turn.words, cut: !turn.answered };
  return !(wasBusy && turn.busy) && fields;
}

export const ClaudeStatus = async (context) => {
  if (DISABLED) return {};
  const roots = new Map(); // a subagent's other events do not name its parent
  const turns = new Map(); // by session, until it is idle
  const waiting = new Map(); // by the id of a dialog: its session, and what ends its hook
  const windows = new Map(); // the size of each model's context
  let root;

  // An answer's tokens are known once it has ended. Those of a summary are of what it replaces.
  function measure(turn, { summary, tokens, providerID, modelID }) {
    const used = tokensOf(tokens);
    if (used) turn.context = { used: summary ? 0 : used, size: windows.get(`${providerID}/${modelID}`) };
  }

  // The hook waits beside the dialog, and prints the user's reply. The first reply wins.
  function ask(type, payload) {
    const { id, session, root: its } = payload;
    const post = async (body) => {
      const url = `/${type.split(".")[0]}/${id}/reply`;
      const { response } = await context.client._client.post({ url, body });
      if (response.ok || response.status === 404) {
        send("reply.posted", { root: its, session, id, taken: response.ok });
      }
    };
    const canPost = context?.client?._client?.post;
    waiting.set(id, { session, end: send(type, payload, canPost ? post : undefined, true) });
  }

  function release(isOver) {
    for (const [id, { session, end }] of waiting) {
      if (isOver(id, session) && waiting.delete(id)) end();
    }
  }

  const forward = quietly((type, properties) => {
    const { info, part } = properties;
    const session = properties.sessionID ?? info?.sessionID;
    if (type.startsWith("session.") && info?.parentID) {
      roots.set(info.id, roots.get(info.parentID) ?? info.parentID);
    }
    if (part?.type === "tool" && part.state?.status !== "pending") {
      const { status, input } = part.state ?? {};
      const call = { id: part.callID, context: turns.get(session)?.context };
      logCall(session, status === "running" ? { ...call, tool: part.tool, input } : call);
    }
    const fields = session && FIELDS[type]?.(properties);
    if (!fields) return;
    root = roots.get(session) ?? session;
    if (type === "message.updated" && !turns.has(session)) return; // it can follow "idle"
    if (!turns.has(session)) turns.set(session, {});
    const turn = turns.get(session);
    if (type === "message.updated" && info.tokens) measure(turn, info);
    const told = news(turn, type, fields);
    const payload = { root, session, cwd: context?.directory, context: turn.context, ...told };
    if (fields.status === "busy") payload.calls = openCallLog(session);
    if (fields.status === "idle" && turns.delete(session)) closeCallLog(session);
    if (type.endsWith(".asked")) return ask(type, { ...payload, said: turn.said });
    release((id, its) => id === fields.id || (its === session && fields.status === "idle"));
    // The words before a call can end after its dialog has opened.
    const isAsking = [...waiting.values()].some((dialog) => dialog.session === session);
    if (isAsking && fields.text) send("said", { ...payload, said: fields.text });
    if (told) send(type, payload);
  });

  const compacting = "experimental.session.compacting";
  return {
    event: async (input) => forward(input?.event?.type, input?.event?.properties),
    [compacting]: async (input) => forward(compacting, input),
    "chat.params": async (input) =>
      quietly(({ model }) => windows.set(`${model.providerID}/${model.id}`, model.limit.context))(input),
    dispose: async () => {
      quietly(release)(() => true);
      turns.forEach((_turn, session) => closeCallLog(session));
      quietly(() => root && sendLast("dispose", { root }))();
    },
  };
};

// OpenCode 2's service loads this file too, and rejects it unless it has `setup`.
export default { id: "claude-status-server", server: ClaudeStatus, setup() {} };
