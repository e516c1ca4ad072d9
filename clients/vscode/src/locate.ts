// Finds the hive-lsp program.
import { constants, promises as fs } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

const WINDOWS = process.platform === "win32";
const PROGRAM = WINDOWS ? "hive-lsp.exe" : "hive-lsp";
const ENVIRONMENTS = [".venv", "venv", "env"];

export function configuredPath(): string {
  // In an untrusted workspace, VS Code leaves out the workspace's own value.
  return vscode.workspace.getConfiguration("hiveLsp").get("path", "").trim();
}

export async function locate(): Promise<string | undefined> {
  for (const candidate of candidates()) {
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
    return [...environments.map((root) => path.join(root, WINDOWS ? "Scripts" : "bin", PROGRAM)), ...onPath(PROGRAM)];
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
  // An editor started from a desktop icon often lacks the folder that pipx and uv install into.
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(homedir(), ".local", "bin")];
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
