// The pi extension of drafts-tui. `drafts-tui pi install` writes this file; edits to it are lost then.
// It forwards events to one `drafts-tui bridge` child as JSON lines, and holds no rules of its own.

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { text as readAll } from "node:stream/consumers";
import type { ContextEvent, ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent";

const PROGRAM: string = "drafts-tui";
const NAME = "drafts-tui";
const PLACEMENT_ENTRY = "drafts-tui-top-of-mind";
const NEWS_MESSAGE = "draft-verdicts";
/** A child that gives no sign of life for this many milliseconds counts as hung. */
const WAIT = Number(process.env.DRAFTS_TUI_WAIT_MS) || 2000;
/** How long pi waits for a living child to do its work. */
const TIME_LIMIT = { tool: 5 * WAIT, delta: 125_000, command: 30 * WAIT, person: 25 * 3_600_000 };
/** An event that is unanswered this long is worth telling the user about. */
const SLOW_EVENT = 2.5 * WAIT;
const BACKLOG_LIMIT = 2000;

type Request = { type: string } & Record<string, unknown>;
type Reply = { id?: string; result?: unknown; error?: string; progress?: string; notice?: string; status?: string };
type Placement = { digest: string; after: number[] };
type Reminder = { placement: Placement; text: string };
type Bulletin = { text: string; receipt: unknown };
type NewsMessage = { customType: string; content: string; display: boolean };
type CommandResult = { text?: string; question?: string; review?: boolean; last?: boolean };
type Progress = (text: string) => void;
type Greeting = {
  tools: (Omit<ToolDefinition, "execute"> & { needsDelta: boolean; waits: boolean })[];
  commands: { name: string; description: string }[];
  captured: string[];
};

class Bridge {
  /** Names the agent's run, whose drafts form one review session. */
  run: string = randomUUID();
  private child: ChildProcess | undefined;
  private failures = 0;
  private restartAt = 0;
  private closing = false;
  private readonly waiting = new Map<string, (reply: Reply) => void>();
  /** Events not yet acknowledged. A new child is sent them again. */
  private readonly backlog = new Map<string, string>();
  private readonly told = new Set<string>();
  private readonly ctx: ExtensionContext;
  private readonly taken: string[];
  private readonly greet: (greeting: Greeting) => void;

  constructor(ctx: ExtensionContext, taken: string[], greet: (greeting: Greeting) => void) {
    this.ctx = ctx;
    this.taken = taken;
    this.greet = greet;
  }

  /** Starts the child unless it runs or failed a moment ago. Only a first start is worth waiting for. */
  async start(): Promise<void> {
    if (this.child || Date.now() < this.restartAt) return;
    // Detached, so that Ctrl-C in pi does not stop it half way through a save.
    const child = spawn(PROGRAM, ["bridge"], { cwd: this.ctx.cwd, detached: true, stdio: "pipe" });
    this.child = child;
    let unread = "";
    let complaint = "";
    child.on("error", (error) => this.lose(child, error.message));
    child.on("close", () => this.lose(child, complaint.trim() || "it stopped"));
    child.stdin?.on("error", () => {});
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      complaint = (complaint + text).slice(-500);
    });
    child.stdout?.setEncoding("utf8").on("data", (text: string) => {
      const lines = (unread + text).split("\n");
      unread = lines.pop() ?? "";
      for (const line of lines) this.receive(line);
    });
    const greeting = this.ask<Greeting>({ type: "hello", taken: this.taken }, WAIT);
    for (const line of this.backlog.values()) child.stdin?.write(line);
    const greeted = await greeting.catch(() => undefined);
    if (greeted) return this.greet(greeted);
    // A child that never answered will hardly do better at once.
    this.failures ||= 1;
    this.lose(child);
  }

  /** Asks what the child answers without waiting for the store, so silence means that it hangs. */
  async poll<T>(request: Request): Promise<T | undefined> {
    this.restart();
    const child = this.child;
    try {
      return await this.ask<T>(request, WAIT);
    } catch {
      this.lose(child);
      return undefined;
    }
  }

  /** Asks for work, which may wait for the store. A hung child is replaced first. */
  async call<T>(request: Request, timeLimit: number, signal?: AbortSignal, onProgress?: Progress): Promise<T> {
    await this.poll({ type: "ping" });
    this.restart();
    return this.ask<T>(request, timeLimit, signal, onProgress);
  }

  /** A request with `onProgress` waits for the person, and the child is told whether its result was received. */
  private ask<T>(request: Request, timeLimit: number, signal?: AbortSignal, onProgress?: Progress): Promise<T> {
    if (signal?.aborted) return Promise.reject(new Error("cancelled"));
    return new Promise((resolve, reject) => {
      const { id, line } = this.encode(request);
      const settle = (reply: Reply): void => {
        if (reply.progress !== undefined) {
          onProgress?.(reply.progress);
          return;
        }
        if (onProgress && this.child) this.forward({ type: "ended", call: id, received: reply.error === undefined });
        clearTimeout(timer);
        signal?.removeEventListener("abort", cancel);
        this.waiting.delete(id);
        if (reply.error === undefined) resolve(reply.result as T);
        else reject(new Error(reply.error));
      };
      const cancel = (): void => settle({ error: "cancelled" });
      const late = `${NAME} is busy, or its store is locked. The request is still queued; do not repeat it.`;
      const timer = setTimeout(() => settle({ error: late }), timeLimit);
      signal?.addEventListener("abort", cancel);
      this.waiting.set(id, settle);
      if (this.child) this.child.stdin?.write(line);
      else settle({ error: `${NAME} is not running` });
    });
  }

  /** Sends an event that pi does not wait for. */
  forward(request: Request): void {
    this.restart();
    const { id, line } = this.encode(request);
    if (this.backlog.size < BACKLOG_LIMIT) this.backlog.set(id, line);
    this.child?.stdin?.write(line);
    setTimeout(() => {
      if (this.child && this.backlog.has(id)) this.tellOfDelay();
    }, SLOW_EVENT).unref();
  }

  /** Gives the child time to save what it has. If it needs longer, it goes on after pi has gone. */
  async close(): Promise<void> {
    if (this.backlog.size > 0) {
      if (this.child) await this.poll({ type: "ping" });
      this.restartAt = 0;
      await this.start();
    }
    const child = this.child;
    this.closing = true;
    if (!child) return;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, WAIT);
      child.on("close", () => resolve(clearTimeout(timer)));
      child.stdin?.end();
    });
    if (this.backlog.size > 0) this.tellOfDelay();
    child.stdout?.destroy();
    child.stderr?.destroy();
    child.unref();
  }

  /** Gives up on a child that is dead or hung. The next event starts another, sooner after a first failure. */
  private lose(child: ChildProcess | undefined, reason = "it does not answer"): void {
    if (!child || child !== this.child) return;
    this.child = undefined;
    child.kill("SIGKILL");
    for (const stream of child.stdio) stream?.destroy();
    this.restartAt = Date.now() + Math.min(this.failures * 5000, 30_000);
    this.failures += 1;
    for (const settle of this.waiting.values()) settle({ error: `${NAME} is not running: ${reason}` });
    if (!this.closing)
      this.tell(`${reason}. pi goes on without it until it restarts; see \`${NAME} doctor\`.`, "trouble");
  }

  private tell(notice: string, topic: string = notice): void {
    if (this.told.has(topic)) return;
    this.told.add(topic);
    show(this.ctx, `${NAME}: ${notice}`, "warning");
  }

  private tellOfDelay(): void {
    this.tell("the store is locked or busy; what pi found is saved once it is free.", "trouble");
  }

  private restart(): void {
    if (!this.closing) this.start().catch((error: Error) => this.tell(error.message, "trouble"));
  }

  private encode(request: Request): { id: string; line: string } {
    const { cwd, model, sessionManager } = this.ctx;
    const scene = {
      cwd,
      session: sessionManager.getSessionId(),
      sessionFile: sessionManager.getSessionFile(),
      sessionName: sessionManager.getSessionName(),
      model: model && `${model.provider}/${model.id}`,
      trusted: this.ctx.isProjectTrusted(),
      run: this.run,
    };
    const id = randomUUID();
    // Images are never kept, and would be most of the bytes.
    const withoutImages = (_: string, value: { type?: unknown } | null): unknown =>
      value?.type === "image" ? { type: "image" } : value;
    return { id, line: `${JSON.stringify({ id, scene, ...request }, withoutImages)}\n` };
  }

  private receive(line: string): void {
    try {
      const reply: Reply = JSON.parse(line);
      if (reply.notice) this.tell(reply.notice);
      if (reply.id && this.backlog.delete(reply.id)) {
        this.failures = 0;
        if (reply.error) this.tell(reply.error);
      }
      if (reply.id) this.waiting.get(reply.id)?.(reply);
      if (reply.status !== undefined && !this.closing) this.ctx.ui.setStatus(NAME, reply.status || undefined);
    } catch {
      // A line that is not ours, or a session that has just been replaced, must not stop pi.
    }
  }
}

/** Print mode has no notifications, and pi keeps stdout for the model's answer. */
function show(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error"): void {
  try {
    if (ctx.hasUI) ctx.ui.notify(text, level);
    else process.stderr.write(`${text}\n`);
  } catch {
    // The session has been replaced, and its context with it.
  }
}

/** Where this branch's reminders were put. A compaction starts afresh. */
function savedPlacement(ctx: ExtensionContext): Placement {
  const entry = ctx.sessionManager
    .getBranch()
    .findLast(
      (entry) => entry.type === "compaction" || (entry.type === "custom" && entry.customType === PLACEMENT_ENTRY),
    );
  return entry?.type === "custom" ? (entry.data as Placement) : { digest: "", after: [] };
}

function withReminders(messages: ContextEvent["messages"], reminder: Reminder): ContextEvent["messages"] {
  const woven = [...messages];
  for (const after of reminder.placement.after.toReversed()) {
    woven.splice(after, 0, { role: "custom", customType: NAME, content: reminder.text, display: false, timestamp: 0 });
  }
  return woven;
}

/** pi's validation drops nulls, and a null is how an update empties a field. */
function restoreNulls(validated: unknown, written: unknown): void {
  if (!isObject(validated) || !isObject(written)) return;
  for (const [name, value] of Object.entries(written)) {
    if (value === null) validated[name] ??= null;
    else restoreNulls(validated[name], value);
  }
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}

/** Runs a screen of ours on pi's terminal, and gives pi the terminal back when it has ended. */
async function lendTerminal(ctx: ExtensionContext, start: () => ChildProcess): Promise<void> {
  await ctx.ui.custom<void>((tui, _theme, _keys, done) => {
    tui.stop();
    const screen = start();
    screen.on("error", (error) => show(ctx, error.message, "error"));
    screen.on("close", () => {
      tui.start();
      tui.requestRender(true);
      done();
    });
    return { render: () => [], invalidate: () => {} };
  });
}

async function review(ctx: ExtensionContext): Promise<void> {
  if (ctx.mode !== "tui") return show(ctx, `Run \`${NAME}\` in a terminal to review.`, "info");
  await lendTerminal(ctx, () => spawn(PROGRAM, ["review"], { cwd: ctx.cwd, stdio: "inherit" }));
}

function lastAnswer(ctx: ExtensionContext): string | undefined {
  for (const entry of ctx.sessionManager.getBranch().toReversed()) {
    if (entry.type !== "message" || entry.message.role !== "assistant") continue;
    const parts = entry.message.content.flatMap((part) => (part.type === "text" ? [part.text] : []));
    const answer = parts.join("\n\n");
    if (answer.trim()) return answer;
  }
  return undefined;
}

/** Gives the message that the person's notes on the last answer make, if they sent any. */
async function annotateLastAnswer(ctx: ExtensionContext): Promise<string | undefined> {
  const answer = lastAnswer(ctx);
  if (ctx.mode !== "tui" || !answer) {
    show(ctx, answer ? "Notes on an answer need pi's own screen." : "There is no answer in this session yet.", "info");
    return undefined;
  }
  let printed = Promise.resolve(["", ""]);
  await lendTerminal(ctx, () => {
    const gate = spawn(PROGRAM, ["gate", "--answer"], { cwd: ctx.cwd, stdio: "pipe" });
    gate.stdin.on("error", () => {}).end(answer);
    printed = Promise.all([readAll(gate.stdout), readAll(gate.stderr)]);
    return gate;
  });
  const [message, remark] = await printed;
  if (remark?.trim()) show(ctx, remark.trim(), "info");
  return message?.trim();
}

export default function draftsTui(pi: ExtensionAPI): void {
  if (process.env.DRAFTS_TUI_IDLE) return;
  let bridge: Bridge | undefined;
  let captured: string[] | undefined;
  let prompt = "";
  let lastReminder: Reminder | undefined;
  /** The arguments of the tool calls under way, as the model wrote them. */
  const written = new Map<string, unknown>();

  async function runCommand(name: string, typed: string, ctx: ExtensionContext, confirmed = false): Promise<void> {
    const result = await bridge?.call<CommandResult>({ type: "command", name, typed, confirmed }, TIME_LIMIT.command);
    if (result?.review) return review(ctx);
    if (result?.last) {
      const message = await annotateLastAnswer(ctx);
      if (message) pi.sendUserMessage(message, { deliverAs: "followUp" });
      return;
    }
    if (result?.text) return show(ctx, result.text, "info");
    if (!result?.question) return;
    if (!ctx.hasUI) return show(ctx, `${result.question} Run it in a terminal to answer.`, "info");
    if (await ctx.ui.confirm(NAME, result.question)) await runCommand(name, typed, ctx, true);
  }

  /** What the person has decided, as a message that pi saves in its session. The caller must hand it to pi. */
  async function takeNews(): Promise<NewsMessage | undefined> {
    const bulletin = await bridge?.poll<Bulletin | null>({ type: "news" });
    if (!bulletin) return undefined;
    bridge?.forward({ type: "told", receipt: bulletin.receipt });
    return { customType: NEWS_MESSAGE, content: bulletin.text, display: true };
  }

  function register(greeting: Greeting): void {
    if (captured) return;
    captured = greeting.captured;
    for (const { needsDelta, waits, ...tool } of greeting.tools) {
      pi.registerTool({
        ...tool,
        async execute(id, input, signal, onUpdate, ctx) {
          restoreNulls(input, written.get(id));
          const isWatched = ctx.mode === "tui";
          const request = { type: "tool", name: tool.name, arguments: input, prompt, isWatched };
          const showProgress: Progress = (text) => onUpdate?.({ content: [{ type: "text", text }], details: {} });
          const text = waits
            ? await bridge?.call<string>(request, TIME_LIMIT.person, signal, showProgress)
            : await bridge?.call<string>(request, needsDelta ? TIME_LIMIT.delta : TIME_LIMIT.tool, signal);
          return { content: [{ type: "text", text: text ?? "" }], details: {} };
        },
      });
    }
    for (const { name, description } of greeting.commands) {
      pi.registerCommand(name, {
        description,
        handler: (typed, ctx) =>
          runCommand(name, typed, ctx).catch((error: Error) => show(ctx, error.message, "error")),
      });
    }
  }

  // Tools are registered only now, when those of all other extensions are known: a clash while loading stops pi.
  pi.on("session_start", async (_event, ctx) => {
    const taken = [...pi.getAllTools(), ...pi.getCommands()].map(({ name }) => name);
    bridge ??= new Bridge(ctx, taken, register);
    await bridge.start();
  });

  pi.on("before_agent_start", async (event) => {
    prompt = "prompt" in event ? event.prompt : "";
    if (!bridge) return undefined;
    bridge.run = randomUUID();
    process.env.DRAFTS_TUI_RUN = bridge.run;
    const message = await takeNews();
    return message && { message };
  });

  // News joins only a call that comes anyway. After the last answer it waits for the next prompt.
  pi.on("turn_end", async ({ outcome, toolResults, context, entries }) => {
    const callFollows = outcome === "completed" && (toolResults.length > 0 || context.pendingMessages.length > 0);
    const message = callFollows ? await takeNews() : undefined;
    return message && { entries: [...entries, { type: "custom_message", ...message }] };
  });

  pi.on("context", async ({ messages }, ctx) => {
    const placement = savedPlacement(ctx);
    const request = { type: "context", roles: messages.map(({ role }) => role), placement };
    const fresh = await bridge?.poll<Reminder>(request);
    if (fresh && JSON.stringify(fresh.placement) !== JSON.stringify(placement))
      pi.appendEntry(PLACEMENT_ENTRY, fresh.placement);
    if (fresh) {
      lastReminder = fresh;
    } else if (lastReminder) {
      // Without an answer the copies stay where they were, which keeps the prompt cache.
      lastReminder = { text: lastReminder.text, placement };
    }
    if (!lastReminder?.placement.after.length) return undefined;
    return { messages: withReminders(messages, lastReminder) };
  });

  pi.on("tool_execution_start", ({ toolCallId, args }) => {
    written.set(toolCallId, args);
  });

  pi.on("tool_execution_end", ({ toolCallId }) => {
    written.delete(toolCallId);
  });

  pi.on("tool_result", (event) => {
    // Until the greeting has come, any result may be wanted.
    const isWanted = !captured || captured.some((name) => event.toolName.endsWith(name));
    if (isWanted) bridge?.forward({ type: "capture", event });
  });

  pi.on("message_end", ({ message }) => {
    if (message.role !== "system") bridge?.forward({ type: "message", message, at: Date.now() });
  });

  pi.on("session_shutdown", async () => {
    await bridge?.close();
    bridge = undefined;
  });
}
