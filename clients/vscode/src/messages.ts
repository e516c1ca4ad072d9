// Tells the user what went wrong, and what to do next.
import * as vscode from "vscode";

import { configuredPath } from "./locate";
import { inert, reasonOf } from "./notify";
import { type Server, ServerDown } from "./server";
import { offer } from "./setup";

export async function explaining<T>(server: Server, work: () => T | Thenable<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof ServerDown) {
      void explainAbsence(server);
    } else {
      void vscode.window.showErrorMessage(inert(`hive-lsp: ${reasonOf(error)}`));
    }
    return undefined;
  }
}

export function explainAbsence(server: Server): Promise<void> {
  if (server.state !== "missing") {
    const remedies = { Restart: "hiveLsp.restart", "Show the Log": "hiveLsp.showLog" };
    return offer(vscode.window.showWarningMessage, "The hive-lsp server is not running.", remedies);
  }
  const message = configuredPath()
    ? `hive-lsp was not found at "${configuredPath()}", which the setting hiveLsp.path names.`
    : "The hive-lsp program is not installed yet. The extension can install it for you.";
  const remedies = { Install: "hiveLsp.install", "Set the Path": "hiveLsp.setPath", "Look Again": "hiveLsp.restart" };
  return offer(vscode.window.showWarningMessage, message, remedies);
}
