// Search in a quick pick, ranked by the server as the user types.
import * as vscode from "vscode";

import { iconOf, labelsOf, merged, titleOf } from "./memories";
import { explaining } from "./messages";
import type { Memory } from "./protocol";
import type { Server } from "./server";

const PAUSE_MS = 120;

type Item = vscode.QuickPickItem & { memory: Memory };

export async function search(server: Server): Promise<void> {
  await server.connected();
  const pick = vscode.window.createQuickPick<Item>();
  pick.placeholder = "Search the memories by words, path or symbol";
  // Not in the stable API. Without it, titles that hold the typed letters come before the server's best.
  Object.assign(pick, { sortByLabel: false });
  let timer: NodeJS.Timeout | undefined;

  const update = async (query: string) => {
    pick.busy = true;
    const answers = await explaining(server, () => server.runEverywhere("search", { query }));
    if (!answers) {
      pick.hide();
    } else if (query === pick.value) {
      pick.items = merged(answers).map(itemOf);
      pick.busy = false;
    }
  };
  pick.onDidChangeValue((query) => {
    clearTimeout(timer);
    timer = setTimeout(() => void update(query), PAUSE_MS);
  });
  pick.onDidAccept(() => {
    const chosen = pick.selectedItems[0];
    if (chosen) {
      pick.hide();
      void vscode.window.showTextDocument(vscode.Uri.parse(chosen.memory.uri));
    }
  });
  pick.onDidHide(() => {
    clearTimeout(timer);
    pick.dispose();
  });
  pick.show();
  await update("");
}

function itemOf(memory: Memory): Item {
  // A quick pick draws `$(name)` as an icon.
  const literal = (text: string) => text.replace(/\$\([\w~-]+\)/g, "\\$&");
  return {
    memory,
    label: literal(titleOf(memory)),
    description: labelsOf(memory),
    detail: literal(memory.excerpt?.replaceAll("`", "") ?? "") || undefined,
    iconPath: iconOf(memory),
    alwaysShow: true,
  };
}
