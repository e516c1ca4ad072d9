// Asks for a lesson in input boxes. The server writes the file, and opens it.
import * as vscode from "vscode";

import type { Capture } from "./protocol";
import type { Server } from "./server";

const KINDS = [
  {
    type: "gotcha",
    label: "$(warning) Gotcha",
    detail: "A mistake that is easy to make. Selected code becomes its sensor.",
  },
  { type: "decision", label: "$(law) Decision", detail: "Why the code is the way it is." },
  {
    type: "attempt",
    label: "$(circle-slash) Failed attempt",
    detail: "What was tried, and did not work. Selected code becomes its sensor.",
  },
];

const QUESTIONS = [
  ["title", "The lesson, in one line"],
  ["why", "Why? Say what went wrong, or what would"],
  ["instead", "What should be done instead?"],
] as const;

export async function capture(server: Server, given: Capture): Promise<void> {
  await server.connected();
  const type = given.type ?? (await vscode.window.showQuickPick(KINDS, { title: "Capture a lesson" }))?.type;
  if (!type) {
    return;
  }
  const lesson = { ...given, type };
  const questions = QUESTIONS.slice(0, type === "decision" ? 2 : 3);
  for (const [step, [key, placeHolder]] of questions.entries()) {
    lesson[key] = await vscode.window.showInputBox({
      title: `Capture a lesson (${step + 1}/${questions.length})`,
      placeHolder,
      prompt: "Leave it empty to write it in the file.",
      ignoreFocusOut: true,
    });
    if (lesson[key] === undefined) {
      return;
    }
  }
  await server.run("capture", lesson);
}
