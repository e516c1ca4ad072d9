// What the server's commands take and return; see docs/editor.md.
import type { Diagnostic, Location, Range } from "vscode-languageclient/node";

export const CHANGED = "hive-lsp/changed";

export interface Memory {
  uri: string;
  path: string;
  title: string;
  type: string;
  status: string;
  needs_review: boolean;
  anchor: { paths: string[]; symbols: string[] };
  sensor: { kind: string; severity: string } | null;
  excerpt?: string;
}

export interface Place {
  uri: string;
  range?: Range;
}

export interface Capture extends Place {
  type?: string;
  title?: string;
  why?: string;
  instead?: string;
}

export interface Findings {
  files: { uri: string; diagnostics: Diagnostic[] }[];
}

export interface Verbs {
  list: [Place & { about?: boolean }, { memories: Memory[] }];
  search: [Place & { query: string }, { memories: Memory[] }];
  approve: [Place, Memory];
  reject: [Place & { reason: string }, Memory];
  capture: [Capture, unknown];
  learn: [Place, unknown];
  briefing: [Place & { symbol?: string; show: false }, { markdown: string }];
  matches: [Place & { show: false }, { locations: Location[] }];
  scan: [Place, Findings | null];
  runSensors: [Place, Findings | null];
}
