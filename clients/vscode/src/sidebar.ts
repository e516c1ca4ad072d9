// The three lists of memories, and the status bar item that sums them up.
import * as vscode from "vscode";

import { iconOf, isCode, labelsOf, merged, titleOf } from "./memories";
import type { Memory } from "./protocol";
import type { Server } from "./server";
import { Status } from "./status";

class MemoryList implements vscode.TreeDataProvider<Memory> {
  readonly view: vscode.TreeView<Memory>;
  memories: Memory[] = [];
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  show(memories: Memory[]): void {
    // A needless redraw would swallow a click on a row's button.
    if (JSON.stringify(memories) !== JSON.stringify(this.memories)) {
      this.memories = memories;
      this.changed.fire(undefined);
    }
  }

  getChildren(parent?: Memory): Memory[] {
    return parent ? [] : this.memories;
  }

  getTreeItem(memory: Memory): vscode.TreeItem {
    const anchor = [...memory.anchor.paths, ...memory.anchor.symbols].join(", ");
    return Object.assign(new vscode.TreeItem(titleOf(memory)), {
      id: memory.uri,
      description: labelsOf(memory),
      tooltip: [titleOf(memory), labelsOf(memory), anchor].filter(Boolean).join("\n"),
      iconPath: iconOf(memory),
      contextValue: `hiveLsp.${memory.needs_review ? "waiting" : memory.status}`,
      command: { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(memory.uri)] },
    });
  }
}

/** Runs `work` again after the calls that arrive while it runs, once for them all. */
function coalesced(work: () => Promise<void>): () => void {
  let turn = Promise.resolve();
  let waiting = false;
  return () => {
    if (!waiting) {
      waiting = true;
      turn = turn.then(() => {
        waiting = false;
        return work();
      });
    }
  };
}

export function showSidebar(server: Server): vscode.Disposable {
  const file = new MemoryList("hiveLsp.file");
  const review = new MemoryList("hiveLsp.review");
  const all = new MemoryList("hiveLsp.all");
  const status = new Status();
  // A folder outside any repository, like a server that is down, has no memories to list.
  const none = (error: unknown) => {
    server.log.debug(String(error));
    return [];
  };

  const readFile = coalesced(async () => {
    const document = vscode.window.activeTextEditor?.document;
    const uri = document && isCode(document) ? document.uri.toString() : undefined;
    void vscode.commands.executeCommand("setContext", "hiveLsp.inCode", Boolean(uri));
    file.show(uri ? await server.run("list", { uri, about: true }).then((answer) => answer.memories, none) : []);
    status.show(server.state, all.memories.length, uri ? file.memories.length : undefined);
  });

  const readAll = coalesced(async () => {
    const memories = await server.runEverywhere("list", {}).then(merged, none);
    all.show(memories.filter((memory) => memory.status !== "rejected"));
    review.show(memories.filter((memory) => memory.needs_review));
    const waiting = review.memories.length;
    review.view.badge = { value: waiting, tooltip: `${waiting} to review` };
    readFile();
  });

  return vscode.Disposable.from(
    file.view,
    review.view,
    all.view,
    status,
    server.onDidChange(readAll),
    vscode.workspace.onDidChangeWorkspaceFolders(readAll),
    vscode.window.onDidChangeActiveTextEditor(() => (all.memories.length ? readFile() : readAll())),
  );
}
