// Starts and stops the server, and sends it commands.
import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { locate } from "./locate";
import { notify } from "./notify";
import { CHANGED, type Verbs } from "./protocol";

export type State = "starting" | "running" | "missing" | "stopped";

export class ServerDown extends Error {}

const WANTS_CHANGES: lsp.StaticFeature = {
  fillClientCapabilities: (capabilities) => (capabilities.experimental = { [CHANGED]: true }),
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  readonly log = vscode.window.createOutputChannel("hive-lsp", { log: true });
  state: State = "starting";
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the state changes, and when the memories may have. */
  readonly onDidChange = this.changed.event;
  private client?: lsp.LanguageClient;
  private turn = Promise.resolve();

  constructor(private readonly middleware: lsp.Middleware) {}

  restart(): Promise<void> {
    return (this.turn = this.turn.then(() => this.stop()).then(() => this.start()));
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // It rejects for a server that never started, or has died.
    await client?.dispose().catch(() => undefined);
  }

  async connected(): Promise<lsp.LanguageClient> {
    await this.turn;
    if (!this.client?.isRunning()) {
      throw new ServerDown();
    }
    return this.client;
  }

  async run<V extends keyof Verbs>(verb: V, argument: Verbs[V][0]): Promise<Verbs[V][1]> {
    const request = { command: `hive-lsp.${verb}`, arguments: [argument] };
    return (await (await this.connected()).sendRequest(lsp.ExecuteCommandRequest.type, request)) as Verbs[V][1];
  }

  /** The answers for the workspace's folders, or failing that for the active file's repository. */
  async runEverywhere<V extends keyof Verbs>(verb: V, argument: Omit<Verbs[V][0], "uri">): Promise<Verbs[V][1][]> {
    const folders = (vscode.workspace.workspaceFolders ?? []).map((folder) => folder.uri);
    const file = vscode.window.activeTextEditor?.document.uri;
    let failure: unknown = new Error("open a folder or a file first");
    for (const places of [folders, file?.scheme === "file" ? [file] : []]) {
      const asked = places.map((uri) => this.run(verb, { ...argument, uri: uri.toString() }));
      const settled = await Promise.allSettled(asked);
      const answers = settled.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
      if (answers.length) {
        return answers;
      }
      failure = settled.find((one) => one.status === "rejected")?.reason ?? failure;
    }
    throw failure;
  }

  private async start(): Promise<void> {
    this.enter("starting");
    const command = await locate();
    if (!command) {
      this.enter("missing");
      return;
    }
    this.log.info(`Starting ${command}`);
    // Windows looks for git in the current folder first.
    const options = vscode.workspace.isTrusted ? {} : { cwd: homedir() };
    const client = new lsp.LanguageClient(
      "hiveLsp",
      "hive-lsp",
      { command, args: ["serve"], options },
      {
        documentSelector: [{ scheme: "file" }],
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: () => ({ existing: vscode.workspace.getConfiguration("hiveLsp").get("existing") }),
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- the server takes settings that are pushed
        synchronize: { configurationSection: "hiveLsp" },
        middleware: this.middleware,
      },
    );
    this.client = client;
    client.registerFeature(WANTS_CHANGES);
    client.onNotification(lsp.ShowMessageNotification.type, notify);
    client.onNotification(CHANGED, () => this.changed.fire());
    client.onDidChangeState(({ newState }) => {
      if (this.client === client) {
        this.enter(
          newState === lsp.State.Running ? "running" : newState === lsp.State.Starting ? "starting" : "stopped",
        );
      }
    });
    await client.start().catch(() => this.enter("stopped"));
  }

  private enter(state: State): void {
    this.state = state;
    void vscode.commands.executeCommand("setContext", "hiveLsp.state", state);
    this.changed.fire();
  }
}
