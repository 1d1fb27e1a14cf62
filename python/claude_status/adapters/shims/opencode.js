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
  "message.part.updated": ({ part }) => {
    if (part.type === "step-start") return {};
    if (part.type === "text" && part.time?.end && !part.synthetic) return { text: part.text };
  },
};

export const ClaudeStatus = async (context) => {
  if (DISABLED) return {};
  const roots = new Map(); // a subagent's other events do not name its parent
  let last = "";
  let root;

  const forward = quietly((type, properties) => {
    const { info, sessionID: session } = properties;
    if (type.startsWith("session.") && info?.parentID) {
      roots.set(info.id, roots.get(info.parentID) ?? info.parentID);
    }
    const fields = session && FIELDS[type]?.(properties);
    if (!fields) return;
    root = roots.get(session) ?? session;
    const payload = { root, session, cwd: context?.directory, ...fields };
    const line = type + JSON.stringify(payload);
    if (line !== last) send(type, payload);
    last = line;
  });

  const compacting = "experimental.session.compacting";
  return {
    event: async (input) => forward(input?.event?.type, input?.event?.properties),
    [compacting]: async (input) => forward(compacting, input),
    dispose: async () => quietly(() => root && sendLast("dispose", { root }))(),
  };
};
