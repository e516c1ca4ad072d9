// The status bar item. It stays out of sight in a workspace that has no memories.
import * as vscode from "vscode";

import type { State } from "./server";

export async function hasMemories(): Promise<boolean> {
  return (await vscode.workspace.findFiles("**/.ai/memories/**/*.md", "**/node_modules/**", 1)).length > 0;
}

export class Status {
  private readonly item = vscode.window.createStatusBarItem("hiveLsp.status", vscode.StatusBarAlignment.Right);

  constructor() {
    this.item.name = "hive-lsp";
  }

  /** `here` counts the lessons of the active file, if that is source code. */
  show(state: State, total: number, here: number | undefined): void {
    const isDown = state === "missing" || state === "stopped";
    this.item.backgroundColor = isDown ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    if (isDown) {
      this.set("$(warning) hive-lsp", "The server is not running. Click to start it.", "hiveLsp.restart");
    } else if (here === undefined) {
      this.set(`$(book) ${total} ${total === 1 ? "memory" : "memories"}`, "hive-lsp: search them", "hiveLsp.search");
    } else {
      this.set(
        `$(book) ${here} ${here === 1 ? "lesson" : "lessons"}`,
        "hive-lsp: this file's briefing",
        "hiveLsp.briefing",
      );
    }
    void (isDown ? hasMemories() : Promise.resolve(total > 0)).then((wanted) =>
      wanted ? this.item.show() : this.item.hide(),
    );
  }

  dispose(): void {
    this.item.dispose();
  }

  private set(text: string, tooltip: string, command: string): void {
    Object.assign(this.item, { text, tooltip, command });
  }
}
