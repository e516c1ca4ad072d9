// Approves and rejects a row of the sidebar, or the memory in the active editor.
import * as vscode from "vscode";

import type { Memory } from "./protocol";
import type { Server } from "./server";

export async function approve(server: Server, row?: Memory): Promise<void> {
  await server.run("approve", { uri: await saved(row) });
}

export async function reject(server: Server, row?: Memory): Promise<void> {
  const uri = await saved(row);
  const reason = await vscode.window.showInputBox({
    title: "Reject the memory",
    placeHolder: "Why is it wrong?",
    prompt: "It is switched off, and its file stays as a record.",
  });
  if (reason !== undefined) {
    await server.run("reject", { uri, reason });
  }
}

/** The server rewrites the file, which would conflict with unsaved edits. */
async function saved(row?: Memory): Promise<string> {
  const document = row
    ? await vscode.workspace.openTextDocument(vscode.Uri.parse(row.uri))
    : vscode.window.activeTextEditor?.document;
  if (!document) {
    throw new Error("open a memory first");
  }
  if (document.isDirty && !(await document.save())) {
    throw new Error("save the memory first");
  }
  return document.uri.toString();
}
