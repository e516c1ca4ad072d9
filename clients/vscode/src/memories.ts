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
  if (hasLapsed(memory)) {
    return new vscode.ThemeIcon("error", new vscode.ThemeColor("list.errorForeground"));
  }
  return new vscode.ThemeIcon(ICONS[memory.type] ?? "note");
}

/** Lists show no Markdown. */
export function titleOf(memory: Memory): string {
  return memory.title.replaceAll("`", "");
}

export function labelsOf(memory: Memory): string {
  const status = memory.status === "validated" ? [] : [memory.status];
  const type = memory.type.replace("_", " ");
  // First, since a narrow sidebar cuts the end off.
  if (hasLapsed(memory)) {
    return [`sensor ${memory.sensor_state ?? ""}`, type, ...status].join(" · ");
  }
  const sensor = memory.sensor
    ? [memory.sensor_state === "on" ? `${memory.sensor.severity} sensor` : "sensor off"]
    : [];
  return [type, ...status, ...sensor].join(" · ");
}

/** Whether its sensor has stopped running, though nobody switched it off. */
function hasLapsed(memory: Memory): boolean {
  return memory.sensor_state === "expired" || memory.sensor_state === "broken";
}

export function isCode(document: vscode.TextDocument): boolean {
  return document.uri.scheme === "file" && !document.uri.path.includes("/.ai/");
}

export function isMemory({ uri }: vscode.TextDocument): boolean {
  return uri.scheme === "file" && uri.path.includes("/.ai/memories/");
}
