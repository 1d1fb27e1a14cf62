const reply = (p) => ({ id: p.requestID, reply: p.reply });
// The fields that opencode.py reads, by event. Nothing means that the event is of no use to it.
const FIELDS = {
  "session.status": (p) => ({ status: p.status.type, message: p.status.message }),
  "session.error": (p) => ({ name: p.error?.name, message: p.error?.data?.message }),
  "session.compacted": () => ({}),
  "experimental.session.compacting": () => ({}),
  "permission.asked": ({ id, permission, patterns, metadata }) => ({
    id,
    permission,
    patterns,
    command: metadata?.command,
  }),
  "question.asked": (p) => ({
    id: p.id,
    questions: p.questions.slice(0, 1).map(({ header, question }) => ({ header, question })),
  }),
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
  let root;

  const forward = quietly((type, properties) => {
    const { info } = properties;
    const session = properties.sessionID ?? info?.sessionID;
    if (type.startsWith("session.") && info?.parentID) {
      roots.set(info.id, roots.get(info.parentID) ?? info.parentID);
    }
    const fields = session && FIELDS[type]?.(properties);
    if (!fields) return;
    root = roots.get(session) ?? session;
    if (type === "message.updated" && !turns.has(session)) return; // it can follow "idle"
    if (!turns.has(session)) turns.set(session, {});
    const told = news(turns.get(session), type, fields);
    if (fields.status === "idle") turns.delete(session);
    if (told) send(type, { root, session, cwd: context?.directory, ...told });
  });

  const compacting = "experimental.session.compacting";
  return {
    event: async (input) => forward(input?.event?.type, input?.event?.properties),
    [compacting]: async (input) => forward(compacting, input),
    dispose: async () => quietly(() => root && sendLast("dispose", { root }))(),
  };
};

// OpenCode 2's service loads this file too, and rejects it unless it has `setup`.
export default { id: "claude-status-server", server: ClaudeStatus, setup() {} };
