// Search in a quick pick, ranked by the server as the user types.
import * as vscode from "vscode";

import { iconOf, labelsOf, titleOf } from "./memories";
import { explaining } from "./messages";
import { literal } from "./notify";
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
  let listedFor: string | undefined;
  let isHidden = false;

  /** True if the list now answers what is typed. */
  const update = async (query: string): Promise<boolean> => {
    clearTimeout(timer);
    pick.busy = true;
    const answer = await explaining(server, () => server.run("search", { query }));
    if (isHidden || query !== pick.value) {
      return false;
    }
    if (!answer) {
      pick.hide();
      return false;
    }
    pick.items = answer.memories.map((memory) => itemOf(memory, answer.repositories.length > 1));
    pick.busy = false;
    listedFor = query;
    return true;
  };
  pick.onDidChangeValue((query) => {
    clearTimeout(timer);
    timer = setTimeout(() => void update(query), PAUSE_MS);
  });
  pick.onDidAccept(async () => {
    // Enter may come before the answer, while the list is still that of an earlier query.
    const chosen = listedFor === pick.value ? pick.selectedItems[0] : (await update(pick.value)) && pick.items[0];
    if (chosen) {
      pick.hide();
      await vscode.window.showTextDocument(vscode.Uri.parse(chosen.memory.uri));
    }
  });
  pick.onDidHide(() => {
    isHidden = true;
    clearTimeout(timer);
    pick.dispose();
  });
  pick.show();
  await update("");
}

function itemOf(memory: Memory, namesRepository: boolean): Item {
  return {
    memory,
    label: literal(titleOf(memory)),
    description: literal(namesRepository ? `${memory.repository} · ${labelsOf(memory)}` : labelsOf(memory)),
    detail: literal(memory.excerpt?.replaceAll("`", "") ?? "") || undefined,
    iconPath: iconOf(memory),
    alwaysShow: true,
  };
}
