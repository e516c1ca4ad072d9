// What is done to one lesson: a row of the sidebar, a lens's lesson, or the memory in the active editor.
import * as vscode from "vscode";
import { AnnotatedTextEdit, type ApplyWorkspaceEditParams, TextDocumentEdit } from "vscode-languageclient/node";

import { titleOf } from "./memories";
import type { Place } from "./protocol";
import type { Server } from "./server";

export async function runOnLesson(server: Server, verb: "approve" | "block" | "fixAll", row?: Place): Promise<void> {
  await server.run(verb, { uri: await saved(row) });
}

export async function reject(server: Server, row?: Place): Promise<void> {
  const uri = await saved(row);
  const { memories } = await server.run("list", { uri });
  const memory = memories.find((one) => vscode.Uri.parse(one.uri).toString() === uri);
  const reason = await vscode.window.showInputBox({
    title: memory ? `Reject “${titleOf(memory)}”` : "Reject the memory",
    placeHolder: "Why is it wrong?",
    prompt: "It is switched off, and its file stays as a record.",
    ignoreFocusOut: true,
  });
  if (reason !== undefined) {
    await server.run("reject", { uri: await saved({ uri }), reason });
  }
}

/** The server rewrites the file, which would conflict with unsaved edits. */
async function saved(row?: Place): Promise<string> {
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

/**
 * The server writes a rename's edits to the lessons on disk, so they need not linger in unsaved tabs.
 * Only a lesson with unsaved changes of its own has to be saved first.
 */
export async function beforeRename(
  event: vscode.FileWillRenameEvent,
  askServer: (event: vscode.FileWillRenameEvent) => Thenable<vscode.WorkspaceEdit | null | undefined>,
): Promise<undefined> {
  const edit = await askServer(event);
  const unsaved = vscode.workspace.textDocuments.filter((document) => document.isDirty && edit?.has(document.uri));
  if (unsaved.length) {
    await Promise.all(unsaved.map((document) => document.save()));
    await askServer(event);
  }
}

const END_OF_FILE = { line: 2 ** 30, character: 0 };

/**
 * VS Code previews an edit only if a part of it needs confirmation, and leaves each such part unticked.
 * So that the fixes start ticked, the mark is moved to one empty edit, which shows as a blank row.
 */
export function tickedInPreview(params: ApplyWorkspaceEditParams): ApplyWorkspaceEditParams {
  let isMarked = false;
  for (const change of params.edit.documentChanges?.filter((one) => TextDocumentEdit.is(one)).toReversed() ?? []) {
    const marked = change.edits.filter((edit) => AnnotatedTextEdit.is(edit));
    const last = marked.at(-1);
    if (last && marked.length === change.edits.length) {
      change.edits = marked.map(({ range, newText }) => ({ range, newText }));
      if (!isMarked) {
        isMarked = true;
        change.edits.push(AnnotatedTextEdit.insert(END_OF_FILE, "", last.annotationId));
      }
    }
  }
  return params;
}
