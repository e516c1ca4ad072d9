// Installs the server from the wheel that the extension carries, into the extension's own storage.
import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { promises as fs } from "node:fs";
import * as path from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";

import { findOnPath, inEnvironment } from "./locate";
import { reasonOf } from "./notify";

// The versions for which every dependency has a wheel.
const SUPPORTED = { range: ">=3.11,<3.15", test: "import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))" };
const PYTHONS = ["python3", "python3.14", "python3.13", "python3.12", "python3.11", "python", "py"];

type Run = (program: string, ...args: string[]) => Promise<void>;

export class Installer {
  /** It never moves, since git hooks remember it. */
  readonly program: string;
  private readonly storage: string;
  private readonly environment: string;
  private readonly receipt: string;
  private readonly carried: string;

  constructor(
    context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
  ) {
    this.storage = context.globalStorageUri.fsPath;
    this.environment = path.join(this.storage, "server");
    this.program = inEnvironment(this.environment, "hive-lsp");
    this.receipt = path.join(this.environment, "wheel.sha256");
    this.carried = context.asAbsolutePath("dist/server");
  }

  /** Whether the installed server is the one that this version of the extension carries. */
  async isCurrent(): Promise<boolean> {
    return (await fs.readFile(this.receipt, "utf8").catch(() => "")) === (await this.digest());
  }

  /** Rejects with the cause of a failure, and with a `CancellationError` if the user cancels. */
  async install(): Promise<void> {
    const options = { location: vscode.ProgressLocation.Notification, title: "Installing hive-lsp", cancellable: true };
    await fs.mkdir(this.storage, { recursive: true });
    await vscode.window.withProgress(options, (progress, token) =>
      this.alone(token, async () => {
        if (!(await this.isCurrent()) || !(await exists(this.program))) {
          await this.withAnyTool((program, ...args) => this.run(program, args, progress, token));
          await fs.writeFile(this.receipt, await this.digest());
        }
      }),
    );
  }

  private async withAnyTool(run: Run): Promise<void> {
    let failure: unknown = new Error("it needs uv, or Python 3.11 to 3.14, and neither was found on PATH");
    for await (const attempt of this.attempts(run)) {
      try {
        await attempt();
        await run(this.program, "--version");
        return;
      } catch (error) {
        if (error instanceof vscode.CancellationError) {
          throw error;
        }
        failure = error;
      }
    }
    throw failure;
  }

  private async *attempts(run: Run): AsyncGenerator<() => Promise<void>> {
    const python = inEnvironment(this.environment, "python");
    const wheel = await this.wheel();
    const wanted = ["--constraint", path.join(this.carried, "requirements.lock"), wheel];
    // An environment that works is kept, so that the hooks still run if an update fails halfway.
    const hasEnvironment = () => succeeds(run(python, "-c", SUPPORTED.test));
    const uv = await findOnPath("uv");
    if (uv) {
      yield async () => {
        if (!(await hasEnvironment())) {
          await fs.rm(this.environment, { recursive: true, force: true });
          await run(uv, "venv", "--no-project", "--python", SUPPORTED.range, this.environment);
        }
        const again = ["--reinstall-package", "hive-lsp"];
        await run(uv, "pip", "install", "--python", python, "--compile-bytecode", ...again, ...wanted).catch(
          whileDownloading,
        );
      };
    }
    for (const name of PYTHONS) {
      const found = await findOnPath(name);
      if (found && (await succeeds(run(found, "-c", SUPPORTED.test)))) {
        yield async () => {
          if (!(await hasEnvironment()) || !(await succeeds(run(python, "-m", "pip", "--version")))) {
            await run(found, "-m", "venv", "--clear", this.environment);
          }
          const pip = ["-m", "pip", "install", "--disable-pip-version-check", "--no-input"];
          await run(python, ...pip, ...wanted).catch(whileDownloading);
          // Two wheels may have one version number.
          await run(python, ...pip, "--force-reinstall", "--no-deps", wheel);
        };
        return;
      }
    }
  }

  private run(
    program: string,
    args: string[],
    progress: vscode.Progress<{ message: string }>,
    token: vscode.CancellationToken,
  ): Promise<void> {
    this.log.info([program, ...args].join(" "));
    return new Promise((resolve, reject) => {
      // Not in the workspace, whose files could name another package index or shadow a module.
      const child = spawn(program, args, { cwd: this.storage, stdio: ["ignore", "pipe", "pipe"], windowsHide: true });
      const cancelling = token.onCancellationRequested(() => child.kill());
      const said: string[] = [];
      for (const input of [child.stdout, child.stderr]) {
        createInterface({ input }).on("line", (line) => {
          this.log.info(line);
          if (line.trim()) {
            said.push(line.trim());
            progress.report({ message: line.trim().slice(0, 60) });
          }
        });
      }
      child.on("error", reject);
      child.on("close", (code) => {
        cancelling.dispose();
        if (token.isCancellationRequested) {
          reject(new vscode.CancellationError());
        } else if (code === 0) {
          resolve();
        } else {
          const cause = said.find((line) => /^(error|×)/i.test(line)) ?? said.slice(0, 4).join(" ");
          reject(new Error(`${path.basename(program)} failed: ${cause || `exit code ${String(code)}`}`));
        }
      });
    });
  }

  /** After an update of the extension, every window that is open starts this at once. */
  private async alone(token: vscode.CancellationToken, work: () => Promise<void>): Promise<void> {
    const lock = path.join(this.storage, "installing");
    while (!(await succeeds(fs.writeFile(lock, String(process.pid), { flag: "wx" })))) {
      await sleep(500);
      await fs.access(this.storage, fs.constants.W_OK);
      if (token.isCancellationRequested) {
        throw new vscode.CancellationError();
      }
      if (!isRunning(Number(await fs.readFile(lock, "utf8").catch(() => "")))) {
        await fs.rm(lock, { force: true });
      }
    }
    try {
      await work();
    } finally {
      await fs.rm(lock, { force: true });
    }
  }

  private async wheel(): Promise<string> {
    const name = (await fs.readdir(this.carried)).find((file) => file.endsWith(".whl"));
    if (!name) {
      throw new Error("this copy of the extension carries no server; build it with `make vsix`");
    }
    return path.join(this.carried, name);
  }

  private async digest(): Promise<string> {
    return createHash("sha256")
      .update(await fs.readFile(await this.wheel()))
      .digest("hex");
  }
}

/** With no package index in reach, pip speaks only of conflicting versions. */
function whileDownloading(error: unknown): never {
  if (error instanceof vscode.CancellationError) {
    throw error;
  }
  throw new Error(`its dependencies could not be downloaded; check your network and package index. ${reasonOf(error)}`);
}

function succeeds(work: Promise<unknown>): Promise<boolean> {
  return work.then(
    () => true,
    (error: unknown) => (error instanceof vscode.CancellationError ? Promise.reject(error) : false),
  );
}

function exists(file: string): Promise<boolean> {
  return succeeds(fs.access(file));
}

function isRunning(processId: number): boolean {
  try {
    return processId > 0 && process.kill(processId, 0);
  } catch {
    return false;
  }
}
