// Notifications, which may quote a memory.
import * as vscode from "vscode";
import { MessageType, type ShowMessageParams } from "vscode-languageclient/node";

/** A notification turns `[text](command:…)` into a link that runs the command. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}

export function notify({ type, message }: ShowMessageParams): void {
  if (type === MessageType.Error) {
    void vscode.window.showErrorMessage(inert(message));
  } else if (type === MessageType.Warning) {
    void vscode.window.showWarningMessage(inert(message));
  } else {
    void vscode.window.showInformationMessage(inert(message));
  }
}
