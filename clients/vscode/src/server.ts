// Starts and stops the server, and sends it commands.
import { homedir } from "node:os";
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

import { Installer } from "./install";
import { locate } from "./locate";
import { ask, inert, notify, reasonOf } from "./notify";
import { showPlaces } from "./pages";
import { ASK, CHANGED, COMMAND_LINKS, LOCATIONS, type Places, type Verbs } from "./protocol";

export type State = "starting" | "running" | "missing" | "stopped";

export class ServerDown extends Error {}

const CAPABILITIES: lsp.StaticFeature = {
  fillClientCapabilities: (capabilities) => {
    capabilities.experimental = { [CHANGED]: true, [ASK]: true, [LOCATIONS]: true, [COMMAND_LINKS]: true };
    // When they are pushed, a scan's rows and an open file's are one list, and Problems keeps its place.
    delete capabilities.textDocument?.diagnostic;
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

export class Server {
  readonly log = vscode.window.createOutputChannel("hive-lsp", { log: true });
  readonly installer: Installer;
  state: State = "starting";
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when the state changes, and when the memories may have. */
  readonly onDidChange = this.changed.event;
  private client?: lsp.LanguageClient;
  private turn = Promise.resolve();

  constructor(
    context: vscode.ExtensionContext,
    private readonly middleware: lsp.Middleware,
  ) {
    this.installer = new Installer(context, this.log);
  }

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

  private async start(): Promise<void> {
    this.enter("starting");
    const command = await locate(this.installer.program);
    if (!command) {
      this.enter("missing");
      return;
    }
    if (command === this.installer.program) {
      await this.updateOwnCopy();
    }
    this.log.info(`Starting ${command}`);
    // Windows looks for git in the current folder first.
    const options = vscode.workspace.isTrusted ? {} : { cwd: homedir() };
    const client = new lsp.LanguageClient(
      "hiveLsp",
      "hive-lsp",
      { command, args: ["serve"], options },
      {
        documentSelector: [{ scheme: "file" }, { scheme: "vscode-notebook-cell" }],
        // A card's text comes from a memory, so only this link in it may run a command.
        markdown: { isTrusted: { enabledCommands: ["hive-lsp.installHook"] } },
        outputChannel: this.log,
        revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
        initializationOptions: () => ({ existing: vscode.workspace.getConfiguration("hiveLsp").get("existing") }),
        // eslint-disable-next-line @typescript-eslint/no-deprecated -- the server takes settings that are pushed
        synchronize: { configurationSection: "hiveLsp" },
        middleware: this.middleware,
      },
    );
    this.client = client;
    client.registerFeature(CAPABILITIES);
    client.onNotification(lsp.ShowMessageNotification.type, (message) => void notify(message));
    client.onRequest(lsp.ShowMessageRequest.type, notify);
    client.onRequest(ASK, ask);
    client.onNotification(LOCATIONS, ({ locations }: Places) =>
      showPlaces(locations.map((location) => client.protocol2CodeConverter.asLocation(location))),
    );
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

  /** If the update fails, the server from before it still serves. */
  private async updateOwnCopy(): Promise<void> {
    try {
      if (!(await this.installer.isCurrent())) {
        await this.installer.install();
      }
    } catch (error) {
      void vscode.window.showWarningMessage(inert(`hive-lsp could not be updated: ${reasonOf(error)}`));
    }
  }

  private enter(state: State): void {
    this.state = state;
    void vscode.commands.executeCommand("setContext", "hiveLsp.state", state);
    this.changed.fire();
  }
}
