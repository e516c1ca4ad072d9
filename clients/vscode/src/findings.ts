// Shows the findings of a scan, and of command sensors, in the Problems panel.
import * as vscode from "vscode";

import type { Findings } from "./protocol";
import type { Server } from "./server";

export class SavedFindings {
  private readonly scanned = new Map<string, vscode.Diagnostic[]>();
  private readonly ofScan = vscode.languages.createDiagnosticCollection("hive-lsp scan");
  private readonly ofCommands = vscode.languages.createDiagnosticCollection("hive-lsp command sensors");
  private readonly listeners = [
    vscode.window.tabGroups.onDidChangeTabs(({ opened, closed }) => this.draw([...opened, ...closed].flatMap(fileOf))),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => this.draw([uri])),
    vscode.workspace.onDidSaveTextDocument(({ uri }) => this.forget([uri])),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.forget(files)),
    vscode.workspace.onDidRenameFiles(({ files }) => this.forget(files.map((file) => file.oldUri))),
  ];

  constructor(private readonly server: Server) {}

  async scan(): Promise<void> {
    const answers = await this.server.runEverywhere("scan", {});
    if (answers.some(Boolean)) {
      this.clear();
      const found = await this.converted(answers);
      found.forEach(([uri, diagnostics]) => this.scanned.set(uri.toString(), diagnostics));
      this.draw(found.map(([uri]) => uri));
    }
  }

  async runSensors(file: vscode.TextDocument | undefined): Promise<void> {
    if (!vscode.workspace.isTrusted) {
      throw new Error("command sensors run only in a trusted workspace");
    }
    await vscode.workspace.saveAll();
    const answers = file
      ? [await this.server.run("runSensors", { uri: file.uri.toString() })]
      : await this.server.runEverywhere("runSensors", {});
    if (answers.some(Boolean)) {
      this.ofCommands.clear();
      this.ofCommands.set(await this.converted(answers));
    }
  }

  clear(): void {
    this.scanned.clear();
    this.ofScan.clear();
    this.ofCommands.clear();
  }

  dispose(): void {
    vscode.Disposable.from(this.ofScan, this.ofCommands, ...this.listeners).dispose();
  }

  private async converted(answers: (Findings | null)[]): Promise<[vscode.Uri, vscode.Diagnostic[]][]> {
    const convert = (await this.server.connected()).protocol2CodeConverter;
    const files = [
      ...new Map(answers.flatMap((answer) => answer?.files ?? []).map((file) => [file.uri, file])).values(),
    ];
    if (files.length) {
      await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
    }
    return Promise.all(
      files.map(async (file) => [convert.asUri(file.uri), await convert.asDiagnostics(file.diagnostics)]),
    );
  }

  /** A file in a tab has its live diagnostics instead, once VS Code has loaded it. */
  private draw(uris: readonly vscode.Uri[]): void {
    const inTabs = new Set(vscode.window.tabGroups.all.flatMap((group) => group.tabs.flatMap(fileOf)).map(String));
    const live = new Set(vscode.workspace.textDocuments.map(({ uri }) => String(uri)).filter((uri) => inTabs.has(uri)));
    for (const uri of uris) {
      this.ofScan.set(uri, live.has(uri.toString()) ? undefined : this.scanned.get(uri.toString()));
    }
  }

  private forget(uris: readonly vscode.Uri[]): void {
    for (const uri of uris) {
      this.scanned.delete(uri.toString());
      this.ofScan.delete(uri);
      this.ofCommands.delete(uri);
    }
  }
}

function fileOf({ input }: vscode.Tab): vscode.Uri[] {
  return input instanceof vscode.TabInputText ? [input.uri] : [];
}
