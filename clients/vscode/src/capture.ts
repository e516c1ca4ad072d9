// Asks for a lesson in input boxes. The server writes the file, and opens it.
import * as vscode from "vscode";

import { literal } from "./notify";
import type { Capture, Place } from "./protocol";
import type { Server } from "./server";

const KINDS = [
  {
    type: "gotcha",
    label: "$(warning) Gotcha",
    detail: "A mistake that is easy to make. The code at the cursor becomes its sensor.",
  },
  { type: "decision", label: "$(law) Decision", detail: "Why the code is the way it is." },
  {
    type: "attempt",
    label: "$(circle-slash) Failed attempt",
    detail: "What was tried, and did not work. The code at the cursor becomes its sensor.",
  },
];

const QUESTIONS = [
  ["title", "The lesson, in one line. It is the message of each finding."],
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
  if (type !== "decision") {
    lesson.pattern = await choosePattern(server, given);
    if (lesson.pattern === undefined) {
      return;
    }
  }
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
  const saved = await server.run("capture", lesson);
  if (saved && lesson.pattern) {
    void offerToBlock(saved);
  }
}

async function offerToBlock(lesson: Place): Promise<void> {
  const message = "hive-lsp: the lesson now warns wherever the mistake is written.";
  if (await vscode.window.showInformationMessage(message, "Make this lesson block")) {
    await vscode.commands.executeCommand("hiveLsp.block", lesson);
  }
}

/** Empty where there is no code to make a pattern of, and undefined if the user gives up. */
async function choosePattern(server: Server, { uri, range }: Place): Promise<string | undefined> {
  const { candidates } = await server.run("candidates", { uri, range });
  if (!candidates.length) {
    return "";
  }
  const defaultFirst = candidates.toSorted((one, other) => Number(other.is_default) - Number(one.is_default));
  const items = defaultFirst.map(({ pattern, matches }) => ({
    pattern,
    label: literal(pattern.replace(/\s+/g, " ")),
    description: `${matches.toLocaleString()} ${matches === 1 ? "match" : "matches"}`,
  }));
  const options = { title: "What is the mistake?", placeHolder: "A $NAME stands for any code", ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, options))?.pattern;
}
