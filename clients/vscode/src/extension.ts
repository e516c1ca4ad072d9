// Wires the commands to the server. `hive-lsp.*` are the server's own, and `hiveLsp.*` the ones that a user runs.
import * as vscode from "vscode";

import { capture } from "./capture";
import { SavedFindings } from "./findings";
import { isCode } from "./memories";
import { explainAbsence, explaining } from "./messages";
import { showBriefing } from "./pages";
import type { Memory, Place } from "./protocol";
import { beforeRename, reject, runOnLesson, tickedInPreview } from "./review";
import { search } from "./search";
import { Server } from "./server";
import { install, requireTrust, setPath, setUp } from "./setup";
import { showSidebar } from "./sidebar";
import { hasMemories } from "./status";
import { suggestWhileTyping } from "./suggest";

/** Commands of lenses and code actions for which VS Code has better means than plain LSP. */
const TAKEN_OVER: Record<string, (server: Server, place: Place) => Promise<void>> = {
  "hive-lsp.capture": capture,
  "hive-lsp.briefing": showBriefing,
  "hive-lsp.block": (server, lesson) => runOnLesson(server, "block", lesson),
  "hive-lsp.installHook": async (server, place) => {
    requireTrust("a hook is installed");
    await server.run("installHook", place);
  },
};

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server: Server = new Server(context, {
    workspace: {
      willRenameFiles: beforeRename,
      handleApplyEdit: (params, next) => next(tickedInPreview(params), new vscode.CancellationTokenSource().token),
    },
    executeCommand: (command, args, next) =>
      explaining(server, (): unknown => TAKEN_OVER[command]?.(server, args[0] as Place) ?? next(command, args)),
  });
  running = server;
  const findings = new SavedFindings(server);

  const restart = async (quietly = false) => {
    await server.restart();
    // A workspace without lessons is offered the installation only once.
    if (server.state === "missing" && (!quietly || !context.globalState.get("offered") || (await hasMemories()))) {
      void context.globalState.update("offered", true);
      void explainAbsence(server);
    }
  };
  const commands: Record<string, (row?: Memory) => unknown> = {
    capture: () => capture(server, selection()),
    learn: () => server.run("learn", activeCode()?.selection.isEmpty ? { uri: selection().uri } : selection()),
    briefing: () => showBriefing(server, { uri: selection().uri }),
    search: () => search(server),
    approve: (row) => runOnLesson(server, "approve", row),
    block: (row) => runOnLesson(server, "block", row),
    fixAll: (row) => runOnLesson(server, "fixAll", row),
    reject: (row) => reject(server, row),
    scan: () => findings.scan(),
    clearScan: () => findings.clear(),
    runSensors: () => findings.runSensors(activeCode()?.document),
    install: () => install(server),
    setPath,
    setUp: () => setUp(server, "init"),
    installHook: () => setUp(server, "installHook"),
    getStarted: () =>
      vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`),
    restart: () => restart(),
    showLog: () => server.log.show(),
  };

  context.subscriptions.push(
    server.log,
    findings,
    showSidebar(server),
    suggestWhileTyping(server),
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`hiveLsp.${name}`, (row?: Memory) => explaining(server, () => run(row))),
    ),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart(true)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("hiveLsp.path") && restart(true)),
  );
  void restart(true);
}

export function deactivate(): Promise<void> | undefined {
  return running?.stop();
}

function activeCode(): vscode.TextEditor | undefined {
  const editor = vscode.window.activeTextEditor;
  // A button in the walkthrough takes the focus from the code beside it.
  return (editor ? [editor] : vscode.window.visibleTextEditors).find(({ document }) => isCode(document));
}

function selection(): Place {
  const editor = activeCode();
  if (!editor) {
    throw new Error("open a source file first");
  }
  const position = ({ line, character }: vscode.Position) => ({ line, character });
  const { start, end } = editor.selection;
  return { uri: editor.document.uri.toString(), range: { start: position(start), end: position(end) } };
}
