// Starts a scan, whose rows the server keeps, and shows the findings of command sensors in the Problems panel.
import * as vscode from "vscode";

import type { Findings } from "./protocol";
import type { Server } from "./server";
import { requireTrust } from "./setup";

export class SavedFindings {
  private readonly ofCommands = vscode.languages.createDiagnosticCollection("hive-lsp command sensors");
  private readonly listeners = [
    vscode.workspace.onDidSaveTextDocument(({ uri }) => this.forget([uri])),
    vscode.workspace.onDidDeleteFiles(({ files }) => this.forget(files)),
    vscode.workspace.onDidRenameFiles(({ files }) => this.forget(files.map((file) => file.oldUri))),
  ];

  constructor(private readonly server: Server) {}

  async scan(): Promise<void> {
    await reveal(await this.server.run("scan", {}));
  }

  async runSensors(file: vscode.TextDocument | undefined): Promise<void> {
    requireTrust("command sensors run");
    await vscode.workspace.saveAll();
    const answer = await this.server.run("runSensors", { uri: file?.uri.toString() });
    if (answer) {
      const convert = (await this.server.connected()).protocol2CodeConverter;
      this.ofCommands.clear();
      for (const { uri, diagnostics } of answer.files) {
        this.ofCommands.set(convert.asUri(uri), await convert.asDiagnostics(diagnostics));
      }
      await reveal(answer);
    }
  }

  async clear(): Promise<void> {
    this.ofCommands.clear();
    await this.server.run("clearScan", {});
  }

  dispose(): void {
    vscode.Disposable.from(this.ofCommands, ...this.listeners).dispose();
  }

  private forget(uris: readonly vscode.Uri[]): void {
    uris.forEach((uri) => this.ofCommands.delete(uri));
  }
}

async function reveal(answer: Findings | null): Promise<void> {
  if (answer?.files.length) {
    await vscode.commands.executeCommand("workbench.panel.markers.view.focus");
  }
}
