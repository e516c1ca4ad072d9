// What the server's commands take and return; see docs/editor-protocol.md.
import type { Diagnostic, Location, Range } from "vscode-languageclient/node";

export const CHANGED = "hive-lsp/changed";
export const ASK = "hive-lsp/ask";
export const LOCATIONS = "hive-lsp/locations";
export const COMMAND_LINKS = "hive-lsp/commandLinks";

export interface Memory {
  uri: string;
  path: string;
  repository: string;
  title: string;
  type: string;
  status: string;
  needs_review: boolean;
  anchor: { paths: string[]; symbols: string[] };
  sensor: { kind: string; severity: string } | null;
  sensor_state: "on" | "expired" | "retired" | "broken" | null;
  sensor_problem: string | null;
  excerpt?: string;
}

export interface Listing {
  memories: Memory[];
  repositories: { name: string; uri: string }[];
}

export interface Place {
  uri: string;
  range?: Range;
}

/** Without a `uri`, every repository of the workspace. */
type Anywhere = Partial<Place>;

export interface Capture extends Place {
  type?: string;
  pattern?: string;
  title?: string;
  why?: string;
  instead?: string;
}

export interface Candidate {
  pattern: string;
  matches: number;
  is_default: boolean;
}

export interface Findings {
  files: { uri: string; diagnostics: Diagnostic[] }[];
}

export interface Question {
  title: string;
  prompt: string;
}

export interface Places {
  title: string;
  locations: Location[];
}

export interface Verbs {
  list: [Anywhere & { about?: boolean }, Listing];
  search: [Anywhere & { query: string }, Listing];
  approve: [Place, Memory];
  reject: [Place & { reason: string }, Memory];
  block: [Place, unknown];
  fixAll: [Place, unknown];
  candidates: [Place, { candidates: Candidate[] }];
  capture: [Capture, Place | null];
  learn: [Place, unknown];
  briefing: [Place & { symbol?: string; show: false }, { markdown: string }];
  scan: [Anywhere, Findings | null];
  clearScan: [Anywhere, null];
  runSensors: [Anywhere, Findings | null];
  init: [Place, unknown];
  installHook: [Place, unknown];
}
