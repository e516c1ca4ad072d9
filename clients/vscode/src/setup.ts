// A first start: installing the server, naming its path, and setting a repository up.
import * as vscode from "vscode";

import { inert, reasonOf } from "./notify";
import type { Server } from "./server";

const SET_UP = "Set Up This Repository";

export async function install(server: Server): Promise<void> {
  try {
    await server.installer.install();
  } catch (error) {
    if (!(error instanceof vscode.CancellationError)) {
      const remedies = { "Try Again": "hiveLsp.install", "Show the Log": "hiveLsp.showLog" };
      void offer(vscode.window.showErrorMessage, `hive-lsp could not be installed: ${reasonOf(error)}`, remedies);
    }
    return;
  }
  if (vscode.workspace.getConfiguration("hiveLsp").get("path")) {
    await writePath(undefined);
  }
  await server.restart();
  if (server.state === "running") {
    const next: Record<string, string> = vscode.workspace.workspaceFolders ? { [SET_UP]: "hiveLsp.setUp" } : {};
    void offer(vscode.window.showInformationMessage, "hive-lsp is installed.", next);
  }
}

/** Shows a message whose buttons run commands. */
export async function offer(
  show: (message: string, ...buttons: string[]) => Thenable<string | undefined>,
  message: string,
  commands: Record<string, string>,
): Promise<void> {
  const command = commands[(await show(inert(message), ...Object.keys(commands))) ?? ""];
  if (command) {
    await vscode.commands.executeCommand(command);
  }
}

export async function setPath(): Promise<void> {
  const [program] = (await vscode.window.showOpenDialog({ title: "Choose the hive-lsp program" })) ?? [];
  if (program) {
    await writePath(program.fsPath);
  }
}

/** A path in the workspace's settings would hide one in the user's. */
async function writePath(program: string | undefined): Promise<void> {
  const settings = vscode.workspace.getConfiguration("hiveLsp");
  const inWorkspace = vscode.workspace.isTrusted && Boolean(settings.inspect("path")?.workspaceValue);
  await settings.update("path", program, vscode.ConfigurationTarget[inWorkspace ? "Workspace" : "Global"]);
}

/** Runs `init`, or only its hooks, in the workspace's repository. With several, it asks which. */
export async function setUp(server: Server, verb: "init" | "installHook"): Promise<void> {
  await server.connected();
  requireTrust("a repository is set up");
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ name, uri }) => ({ name, uri: uri.toString() }));
  const found = await server.run("list", {}).then(
    (answer) => answer.repositories,
    () => folders,
  );
  if (!found.length) {
    throw new Error("open a folder first");
  }
  const choices = found.map(({ name, uri }) => ({ label: name, description: vscode.Uri.parse(uri).fsPath, uri }));
  const chosen =
    choices.length > 1 ? await vscode.window.showQuickPick(choices, { title: "Which repository?" }) : choices[0];
  if (chosen) {
    await server.run(verb, { uri: chosen.uri });
  }
}

export function requireTrust(what: string): void {
  if (!vscode.workspace.isTrusted) {
    throw new Error(`${what} only in a trusted workspace`);
  }
}
