import { createEffect, createRoot } from "solid-js";

// OpenCode 2 runs its conversations in a shared service. This plugin runs in the pane's own process
// instead, which hears of them all. It tells of those that the pane shows, in OpenCode 1's words.
function follow({ client, data, ui }) {
  let shown = "";
  let isMeasured = false; // the shown conversation's messages load after its name
  // By id, the sessions and background commands that are at work, or that wait at a dialog.
  const turns = new Map();
  const dialogs = new Map(); // each with what ends its hook

  // One that the user has left at work is followed until it ends.
  function isOurs(session) {
    const root = data.session.root(session);
    return root === shown || [...turns.values()].some((turn) => turn.root === root);
  }

  // By the last answer, unless a compaction has followed it.
  function contextOf(session) {
    try {
      const counts = ({ type, tokens, status }) =>
        type === "assistant" ? tokens && tokensOf(tokens) : type === "compaction" && status === "completed";
      const { type, tokens, model } = data.session.message.list(session).findLast(counts);
      if (type === "compaction") return { used: 0 };
      const models = data.location.model.list(data.session.get(session).location);
      const found = models?.find(({ providerID, id }) => providerID === model.providerID && id === model.id);
      return { used: tokensOf(tokens), size: found?.limit.context };
    } catch {}
  }

  function tell(event, session, fields, onReply) {
    const root = turns.get(session)?.root ?? data.session.root(session);
    const { agent, location } = data.session.get(root) ?? {};
    const payload = { root, session, cwd: location?.directory, saved_agent: agent ?? "", ...fields };
    if (session === root) payload.context = contextOf(root);
    return send(event, payload, onReply, Boolean(onReply));
  }

  function begin(session, parent = session) {
    if (turns.has(session)) return;
    turns.set(session, { root: data.session.root(parent), tools: new Map() });
    const calls = session === parent ? openCallLog(session) : undefined;
    tell("session.status", session, { status: "busy", calls });
  }

  function end(session, fields) {
    if (!turns.has(session)) return;
    tell("session.status", session, { status: "idle", text: turns.get(session).words, ...fields });
    turns.delete(session);
    closeCallLog(session);
  }

  // With `post`, the hook waits beside the dialog, and prints the user's reply. The first reply wins.
  function open(event, { id, sessionID }, fields, post) {
    if (dialogs.has(id)) return;
    const posted = (taken) => tell("reply.posted", sessionID, { id, taken });
    const failed = (error) => /NotFound|AlreadySettled/.test(error._tag ?? error.name) && posted(false);
    const onReply = post && ((reply) => post(reply).then(() => posted(true), failed));
    const said = turns.get(sessionID)?.said;
    dialogs.set(id, tell(event, sessionID, { id, ...fields, said }, onReply));
  }

  // A refusal needs no word of its own: if it ends the turn, that end is an interrupt.
  function close(id, session) {
    dialogs.get(id)?.();
    if (dialogs.delete(id)) tell("permission.replied", session, { id });
  }

  // What a request would allow, or nothing if we lack part of that. Its `resources` have only the
  // simple commands of a command line, so the line comes from the call.
  function details({ action, metadata, sessionID, source }) {
    const parts = source && data.session.message.get(sessionID, source.messageID)?.content;
    const { state } = parts?.find((part) => part.type === "tool" && part.id === source.id) ?? {};
    const input = state?.status === "streaming" ? undefined : state?.input;
    if (action === "edit" && metadata?.files) {
      const files = metadata.files.map(({ file }) => file);
      return { files, filepath: files.join(", "), diff: metadata.files.map(({ patch }) => patch).join("") };
    }
    if (action === "shell" && input?.workdir) return { ...input, description: `In ${input.workdir}` };
    return (input || !source) && { ...metadata, ...input };
  }

  function askPermission(request) {
    const { id: requestID, sessionID, action, resources: patterns, save: saved } = request;
    const metadata = details(request) || undefined;
    const command = action === "shell" ? (metadata?.command ?? patterns.join("; ")) : undefined;
    const fields = { permission: command ? "bash" : action, patterns, command, metadata, saved };
    const post = ({ reply, message }) =>
      client.permission.reply({ sessionID, requestID, decision: reply, message });
    open("permission.asked", request, fields, metadata && post);
  }

  // Only the question tool's forms are known to be made of choices and text.
  function askQuestion(form) {
    const { id: formID, sessionID, fields } = form;
    if (form.metadata?.kind !== "question") {
      return open("question.asked", form, { questions: [{ question: fields[0]?.description ?? form.title }] });
    }
    const questions = fields.map(({ title, description, type, options }) => ({
      question: description,
      header: title,
      options,
      multiple: type === "multiselect",
    }));
    const post = ({ answers }) => {
      const pairs = fields.map(({ key }, n) => [key, questions[n].multiple ? answers[n] : answers[n][0]]);
      return client.session.form.reply({ sessionID, formID, answer: Object.fromEntries(pairs) });
    };
    open("question.asked", form, { questions }, post);
  }

  // A command that outlives its call is background work.
  function findCommands(session) {
    for (const { id, status, metadata } of data.shell.list(data.session.get(session)?.location)) {
      if (status === "running" && metadata.sessionID === session) begin(id, session);
    }
  }

  function recover({ sessionID }, turn) {
    if (turn.retries) tell("message.part.updated", sessionID);
    turn.retries = false;
    turn.failure = undefined;
  }

  const endCompaction = ({ sessionID }) => tell("session.compacted", sessionID);
  const handlers = {
    "session.execution.started": ({ sessionID }) => begin(sessionID),
    "session.execution.succeeded": (event, turn) => {
      const message = turn.failure;
      recover(event, turn);
      if (message) tell("session.error", event.sessionID, { message });
      // An interrupt can be followed by a run that finds nothing to do.
      end(event.sessionID, { cut: !turn.hasWorked });
    },
    "session.execution.interrupted": ({ sessionID }) => end(sessionID, { cut: true }),
    "session.execution.failed": ({ sessionID, error }) => {
      tell("session.error", sessionID, { message: error.message });
      end(sessionID);
    },
    // It waits 15 minutes at most, so the time of its next try is not when a limit resets.
    "session.retry.scheduled": ({ sessionID, error }, turn) => {
      turn.retries = true;
      tell("session.status", sessionID, { status: "retry", message: error.message });
    },
    "session.text.started": recover,
    "session.reasoning.started": recover,
    "session.tool.input.started": (event, turn) => {
      turn.tools?.set(event.id, event.name);
      recover(event, turn);
    },
    "session.tool.called": ({ sessionID, id, input }, turn) => {
      logCall(sessionID, { id, tool: turn.tools?.get(id) ?? "tool", input, context: contextOf(sessionID) });
      turn.tools?.delete(id);
    },
    "session.tool.failed": ({ sessionID, id }) => logCall(sessionID, { id }),
    "session.compaction.delta": recover,
    "session.text.ended": ({ text }, turn) => (turn.words = turn.said = text),
    "session.step.ended": (_event, turn) => Object.assign(turn, { hasWorked: true, said: undefined }),
    "session.tool.success": ({ sessionID, id }) => {
      logCall(sessionID, { id });
      findCommands(sessionID);
    },
    "session.compaction.started": ({ sessionID }) => tell("experimental.session.compacting", sessionID),
    "session.compaction.ended": (event, turn) => {
      turn.hasWorked = true;
      endCompaction(event);
    },
    // It counts as a success even then, but the user must hear of it unless an answer follows.
    "session.compaction.failed": (event, turn) => {
      if (event.error.type !== "compaction.unavailable") turn.failure = event.error.message;
      endCompaction(event);
    },
    "permission.asked": askPermission,
    "permission.replied": ({ requestID, sessionID }) => close(requestID, sessionID),
    "form.created": ({ form }) => askQuestion(form),
    "form.replied": ({ id, sessionID }) => close(id, sessionID),
    "form.cancelled": ({ id, sessionID }) => close(id, sessionID),
  };

  function hear({ details: { type, data: event } }) {
    if (type === "shell.exited" || type === "shell.deleted") return end(event.id);
    const session = handlers[type] && (event.form ?? event).sessionID;
    if (session && isOurs(session)) handlers[type](event, turns.get(session) ?? {});
  }

  // A service that dies reports no end.
  const endIfIdle = (session) => data.session.status(session) === "idle" && end(session, { cut: true });

  // The pane can turn to a conversation that is already at work, whose dialogs then load.
  function look() {
    const route = ui.router.current();
    if (route.type !== "session") return void (shown = "");
    const root = data.session.root(route.sessionID);
    const hasLoaded = !isMeasured && contextOf(root);
    if ((root !== shown || hasLoaded) && data.session.get(root)) {
      [shown, isMeasured] = [root, Boolean(contextOf(root))];
      tell("session.shown", root);
    }
    for (const session of shown === root ? data.session.family(root) : []) {
      if (data.session.status(session) === "running") begin(session);
      else if (turns.has(session)) setTimeout(quietly(endIfIdle), 1000, session).unref();
      data.session.permission.list(session)?.forEach(askPermission);
      data.session.form.list(session)?.forEach(askQuestion);
    }
  }

  const stopHearing = data.listen(quietly(hear));
  const stopLooking = createRoot((dispose) => (createEffect(quietly(look)), dispose));
  send("plugin.loaded", {});
  return () => (stopHearing(), stopLooking(), closeCallLogs(), dialogs.forEach((release) => release()));
}

export default { id: "claude-status", setup: (context) => (DISABLED ? undefined : follow(context)) };
