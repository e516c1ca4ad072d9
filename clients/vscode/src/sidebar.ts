// The three lists of memories, and the status bar item that sums them up.
import * as vscode from "vscode";

import { iconOf, isCode, labelsOf, titleOf } from "./memories";
import type { Listing, Memory } from "./protocol";
import type { Server } from "./server";
import { Status } from "./status";

class MemoryList implements vscode.TreeDataProvider<Memory> {
  readonly view: vscode.TreeView<Memory>;
  memories: Memory[] = [];
  private namesRepository = false;
  private readonly changed = new vscode.EventEmitter<undefined>();
  readonly onDidChangeTreeData = this.changed.event;

  constructor(id: string) {
    this.view = vscode.window.createTreeView(id, { treeDataProvider: this });
  }

  show(memories: Memory[], namesRepository = false): void {
    // A needless redraw would swallow a click on a row's button.
    if (JSON.stringify(memories) !== JSON.stringify(this.memories) || namesRepository !== this.namesRepository) {
      this.memories = memories;
      this.namesRepository = namesRepository;
      this.changed.fire(undefined);
    }
  }

  getChildren(parent?: Memory): Memory[] {
    return parent ? [] : this.memories;
  }

  getTreeItem(memory: Memory): vscode.TreeItem {
    const anchor = [...memory.anchor.paths, ...memory.anchor.symbols].join(", ");
    const labels = labelsOf(memory);
    // Not in the description, which a long title pushes out of sight.
    const label = this.namesRepository ? `${memory.repository}: ${titleOf(memory)}` : titleOf(memory);
    const mayBlock = memory.sensor_state === "on" && memory.sensor?.severity === "warn";
    return Object.assign(new vscode.TreeItem(label), {
      id: memory.uri,
      description: labels,
      tooltip: [titleOf(memory), labels, memory.sensor_problem, anchor].filter(Boolean).join("\n"),
      iconPath: iconOf(memory),
      contextValue: `hiveLsp.${memory.needs_review ? "waiting" : memory.status}${mayBlock ? ".warns" : ""}`,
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
  let showsRejected = false;
  // A folder outside any repository, like a server that is down, has no memories to list.
  const none = (error: unknown): Listing => {
    server.log.debug(String(error));
    return { memories: [], repositories: [] };
  };

  const readFile = coalesced(async () => {
    const document = vscode.window.activeTextEditor?.document;
    const uri = document && isCode(document) ? document.uri.toString() : undefined;
    void vscode.commands.executeCommand("setContext", "hiveLsp.inCode", Boolean(uri));
    file.show(uri ? (await server.run("list", { uri, about: true }).catch(none)).memories : []);
    status.show(server.state, all.memories.length, uri ? file.memories.length : undefined);
  });

  const readAll = coalesced(async () => {
    const { memories, repositories } = await server.run("list", {}).catch(none);
    const several = repositories.length > 1;
    all.show(
      memories.filter((memory) => showsRejected || memory.status !== "rejected"),
      several,
    );
    review.show(
      memories.filter((memory) => memory.needs_review),
      several,
    );
    const waiting = review.memories.length;
    review.view.badge = { value: waiting, tooltip: `${waiting} to review` };
    readFile();
  });

  const showRejected = (wanted: boolean) => {
    showsRejected = wanted;
    void vscode.commands.executeCommand("setContext", "hiveLsp.showsRejected", wanted);
    readAll();
  };

  return vscode.Disposable.from(
    vscode.commands.registerCommand("hiveLsp.showRejected", () => showRejected(true)),
    vscode.commands.registerCommand("hiveLsp.hideRejected", () => showRejected(false)),
    vscode.workspace.onDidSaveTextDocument(readFile),
    file.view,
    review.view,
    all.view,
    status,
    server.onDidChange(readAll),
    vscode.workspace.onDidChangeWorkspaceFolders(readAll),
    vscode.window.onDidChangeActiveTextEditor(() => (all.memories.length ? readFile() : readAll())),
  );
}
