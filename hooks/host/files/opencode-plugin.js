// OpenCode has plugins in place of hooks. This one hands its events to `notch hooks agent opencode`.
import { spawnSync } from "node:child_process";

const calls = {
  bash: (a) => ["Bash", { command: a.command, workdir: a.workdir }],
  write: (a) => ["Write", { file_path: a.filePath, content: a.content }],
  edit: (a) => [
    "Edit",
    {
      file_path: a.filePath,
      old_string: a.oldString,
      new_string: a.newString,
      replace_all: a.replaceAll,
    },
  ],
  apply_patch: (a) => ["apply_patch", { command: a.patchText }],
};

export const Notch = async ({ client, directory }) => {
  // A notch that is missing or fails says nothing, and so blocks nothing.
  const ask = (event) => {
    const input = JSON.stringify({ cwd: directory, ...event });
    const options = { input, encoding: "utf8", timeout: 10000 };
    const run = spawnSync("notch", ["hooks", "agent", "opencode"], options);
    return run.status === 0 && run.stdout ? JSON.parse(run.stdout) : {};
  };
  const primers = new Map();
  // Subagents, and sessions that a person has interrupted, are not held.
  const free = new Set();
  return {
    "tool.execute.before": async ({ tool }, { args }) => {
      if (!Object.hasOwn(calls, tool)) return;
      const [tool_name, tool_input] = calls[tool](args);
      const said = ask({ hook_event_name: "tool", tool_name, tool_input });
      if (said.decision) throw new Error(said.reason);
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!primers.has(sessionID)) {
        const said = ask({ hook_event_name: "start" });
        primers.set(sessionID, said.hookSpecificOutput?.additionalContext);
      }
      if (primers.get(sessionID)) system.push(primers.get(sessionID));
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties.sessionID ?? properties.info?.id;
      if (type === "session.compacted") primers.delete(id);
      if (type === "session.error") free.add(id);
      if (type === "session.created" && properties.info.parentID) free.add(id);
      if (type !== "session.idle" || free.has(id)) return;
      const said = ask({ hook_event_name: "stop", session_id: id });
      if (!said.decision) return;
      const parts = [{ type: "text", text: said.reason }];
      await client.session.promptAsync({ path: { id }, body: { parts } });
    },
  };
};
