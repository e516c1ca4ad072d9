// Tells the user what went wrong, and what to do next.
import * as vscode from "vscode";

import { configuredPath } from "./locate";
import { inert } from "./notify";
import { type Server, ServerDown } from "./server";

export async function explaining<T>(server: Server, work: () => T | Thenable<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ServerDown) {
      void explainAbsence(server);
    } else {
      void vscode.window.showErrorMessage(inert(`hive-lsp: ${error instanceof Error ? error.message : String(error)}`));
    }
    return undefined;
  }
}

export async function explainAbsence(server: Server): Promise<void> {
  const missing = server.state === "missing";
  const where = configuredPath()
    ? `at "${configuredPath()}", which the setting hiveLsp.path names`
    : `${vscode.workspace.isTrusted ? "in the workspace's virtual environment or " : ""}on PATH`;
  const message = missing
    ? `hive-lsp was not found ${where}. To install it, run "pipx install ." in a clone of the hive-lsp repository.`
    : "The hive-lsp server is not running.";
  const remedies: Record<string, [string, ...string[]]> = missing
    ? { "Look Again": ["hiveLsp.restart"], "Set the Path": ["workbench.action.openSettings", "hiveLsp.path"] }
    : { Restart: ["hiveLsp.restart"], "Show the Log": ["hiveLsp.showLog"] };
  const remedy = remedies[(await vscode.window.showWarningMessage(inert(message), ...Object.keys(remedies))) ?? ""];
  if (remedy) {
    await vscode.commands.executeCommand(...remedy);
  }
}
