// Finds the hive-lsp program.
import { constants, promises as fs } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const WINDOWS = process.platform === "win32";
const SUFFIX = WINDOWS ? ".exe" : "";
const ENVIRONMENTS = [".venv", "venv", "env"];

export function configuredPath(): string {
  // In an untrusted workspace, VS Code leaves out the workspace's own value.
  return vscode.workspace.getConfiguration("hiveLsp").get("path", "").trim();
}

/** `installed` is the extension's own copy. It comes last, since a team may have chosen its version. */
export function locate(installed: string): Promise<string | undefined> {
  return firstProgram(configuredPath() ? candidates() : [...candidates(), installed]);
}

export function findOnPath(name: string): Promise<string | undefined> {
  return firstProgram(onPath(name + SUFFIX));
}

export function inEnvironment(environment: string, name: string): string {
  return path.join(environment, WINDOWS ? "Scripts" : "bin", name + SUFFIX);
}

async function firstProgram(files: string[]): Promise<string | undefined> {
  for (const candidate of files) {
    if (await isProgram(candidate)) {
      return candidate;
    }
  }
  return undefined;
}

function candidates(): string[] {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []).map((f) => f.uri.fsPath) : [];
  const setting = configuredPath().replace(/^~(?=[\\/])/, homedir);
  if (!setting) {
    const environments = folders.flatMap((folder) => ENVIRONMENTS.map((name) => path.join(folder, name)));
    return [...environments.map((root) => inEnvironment(root, "hive-lsp")), ...onPath(`hive-lsp${SUFFIX}`)];
  }
  const named = path.isAbsolute(setting)
    ? [setting]
    : [
        ...(setting === path.basename(setting) ? onPath(setting) : []),
        ...folders.map((folder) => path.resolve(folder, setting.replace("${workspaceFolder}", "."))),
      ];
  return WINDOWS ? named.flatMap((name) => [name, `${name}.exe`]) : named;
}

function onPath(name: string): string[] {
  // An editor started from a desktop icon often lacks the folders that pipx, uv and Homebrew install into.
  const folders = [
    ...(process.env.PATH ?? "").split(path.delimiter),
    path.join(homedir(), ".local", "bin"),
    "/opt/homebrew/bin",
  ];
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, name));
}

async function isProgram(file: string): Promise<boolean> {
  try {
    await fs.access(file, constants.X_OK);
    return (await fs.stat(file)).isFile();
  } catch {
    return false;
  }
}
