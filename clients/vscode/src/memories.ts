// How a memory looks in a list.
import * as vscode from "vscode";

import type { Memory } from "./protocol";

const ICONS: Record<string, string> = {
  gotcha: "warning",
  attempt: "circle-slash",
  decision: "law",
  convention: "checklist",
  architecture: "type-hierarchy",
  glossary: "book",
  skill: "tools",
  session_recap: "history",
};

export function iconOf(memory: Memory): vscode.ThemeIcon {
  return new vscode.ThemeIcon(ICONS[memory.type] ?? "note");
}

/** Lists show no Markdown. */
export function titleOf(memory: Memory): string {
  return memory.title.replaceAll("`", "");
}

export function labelsOf(memory: Memory): string {
  const status = memory.status === "validated" ? [] : [memory.status];
  const sensor = memory.sensor ? [`${memory.sensor.severity} sensor`] : [];
  return [memory.type.replace("_", " "), ...status, ...sensor].join(" · ");
}

/** Several folders of a workspace may lie in one repository. */
export function merged(answers: { memories: Memory[] }[]): Memory[] {
  return [...new Map(answers.flatMap((answer) => answer.memories).map((memory) => [memory.uri, memory])).values()];
}

export function isCode(document: vscode.TextDocument): boolean {
  return document.uri.scheme === "file" && !document.uri.path.includes("/.ai/");
}
