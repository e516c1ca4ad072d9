// VS Code suggests nothing while Markdown is typed, so a memory's front matter would get no completion.
import * as vscode from "vscode";
import { CompletionRequest } from "vscode-languageclient/node";

import { isMemory } from "./memories";
import type { Server } from "./server";

export function suggestWhileTyping(server: Server): vscode.Disposable {
  return vscode.workspace.onDidChangeTextDocument(async ({ document, contentChanges: [change, ...others] }) => {
    if (server.state !== "running" || !isMemory(document) || !change || others.length || !/^\w$/.test(change.text)) {
      return;
    }
    const { start } = change.range;
    // Once it is open, the list follows the rest of the word.
    if (/\w$/.test(document.lineAt(start).text.slice(0, start.character))) {
      return;
    }
    const client = await server.connected();
    const place = client.code2ProtocolConverter.asTextDocumentPositionParams(document, start.translate(0, 1));
    const answer = await client.sendRequest(CompletionRequest.type, place);
    const editor = vscode.window.activeTextEditor;
    const isStillThere = editor?.document === document && editor.selection.active.line === start.line;
    if (isStillThere && (Array.isArray(answer) ? answer : answer?.items)?.length) {
      await vscode.commands.executeCommand("editor.action.triggerSuggest", { auto: true });
    }
  });
}
