// Notifications and questions, which may quote a memory.
import * as vscode from "vscode";
import { type MessageActionItem, MessageType, type ShowMessageRequestParams } from "vscode-languageclient/node";

import type { Question } from "./protocol";

/** A notification or a prompt turns `[text](command:…)` into a link that runs the command. */
export function inert(text: string): string {
  return text.replaceAll("](", "] (");
}

/** A list draws `$(name)` as an icon. */
export function literal(text: string): string {
  return text.replace(/\$\([\w~-]+\)/g, "\\$&");
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function notify({ type, message, actions }: ShowMessageRequestParams): Promise<MessageActionItem | null> {
  const { showErrorMessage, showWarningMessage, showInformationMessage } = vscode.window;
  const show =
    type === MessageType.Error
      ? showErrorMessage
      : type === MessageType.Warning
        ? showWarningMessage
        : showInformationMessage;
  return (await show(inert(message), ...(actions ?? []))) ?? null;
}

export async function ask({ title, prompt }: Question): Promise<string | null> {
  return (await vscode.window.showInputBox({ title, prompt: inert(prompt), ignoreFocusOut: true })) ?? null;
}
