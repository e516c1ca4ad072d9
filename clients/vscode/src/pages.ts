// What a plain LSP client is shown as a Markdown file: a briefing, and a sensor's matches.
import * as vscode from "vscode";

import type { Place } from "./protocol";
import type { Server } from "./server";

const OPEN = "hive-lsp.open";
const HEAD = `<!DOCTYPE html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
  body { max-width: 46em; font-size: 14px; line-height: 1.5; padding-bottom: 2em; }
  h1 { font-size: 1.4em; }
  h2 { font-size: 1.15em; margin-top: 1.6em; padding-bottom: 0.3em; border-bottom: 1px solid var(--vscode-panel-border); }
  h3 { font-size: 1em; margin: 1.6em 0 0; }
  p { margin: 0.4em 0; }
  pre { padding: 0.6em; overflow-x: auto; background: var(--vscode-textCodeBlock-background); }
  pre code { padding: 0; background: none; }
</style>`;

let panel: vscode.WebviewPanel | undefined;

export async function showBriefing(server: Server, place: Place & { symbol?: string }): Promise<void> {
  const { markdown } = await server.run("briefing", { ...place, show: false });
  // VS Code's Markdown refuses `file:` links.
  const linked = markdown.replace(
    /\]\(<(file:[^>\s]+)>\)/g,
    (_, uri: string) => `](<command:${OPEN}?${encodeURIComponent(JSON.stringify([{ uri }]))}>)`,
  );
  const html = await vscode.commands.executeCommand<string>("markdown.api.render", linked);
  if (!panel) {
    const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    panel = vscode.window.createWebviewPanel("hiveLsp.briefing", "Briefing", where, { enableCommandUris: [OPEN] });
    panel.onDidDispose(() => (panel = undefined));
  }
  panel.webview.html = HEAD + html;
  panel.reveal(undefined, true);
}

export async function showPlaces(locations: vscode.Location[]): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  const [uri, position] = [editor?.document.uri ?? locations[0]?.uri, editor?.selection.active];
  if (uri) {
    await vscode.commands.executeCommand(
      "editor.action.showReferences",
      uri,
      position ?? new vscode.Position(0, 0),
      locations,
    );
  }
}
