// Starts `memlint server`. All that the user sees comes from the server.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");
const { findMemlint } = require("./find");

const documentSelector = [{ scheme: "file", pattern: "**/*.{md,yaml,toml,json,jsonl}" }];

let client;
// Restarts take turns, so that two never leave two servers.
let restarts = Promise.resolve();

function activate(context) {
  const outputChannel = vscode.window.createOutputChannel("memlint", { log: true });
  const restart = (asked) => (restarts = restarts.then(() => start(outputChannel, asked)));
  context.subscriptions.push(
    outputChannel,
    vscode.commands.registerCommand("memlint.restart", () => restart(true)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("memlint") && restart(true)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart(false)),
  );
  return restart(false);
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  // A server that has already died cannot be stopped, and need not be.
  await stopping?.dispose().catch(() => {});
}

async function start(outputChannel, asked) {
  await deactivate();
  const configured = vscode.workspace.getConfiguration("memlint").get("path") ?? "";
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const command = findMemlint(
    configured,
    folders.map((folder) => folder.uri.fsPath),
  );
  if (!command) {
    // Any markdown file wakes the extension, and most have nothing to do with a mem.
    if (asked || (await isNearMem())) {
      reportMissing(configured);
    }
    return;
  }
  outputChannel.info(`Starting ${command}`);
  // Away from the workspace, where a launcher script or Python could pick up a checkout's files.
  const server = { command, args: ["server"], options: { cwd: os.homedir() } };
  client = new LanguageClient("memlint", "memlint", server, { documentSelector, outputChannel });
  await client.start().catch((error) => outputChannel.error(error));
}

async function isNearMem() {
  const below = await vscode.workspace.findFiles("**/.memstead/{workspace.toml,config.json}", undefined, 1);
  return below.length > 0 || vscode.workspace.textDocuments.some((document) => isInMem(document.uri.fsPath));
}

function isInMem(file) {
  const folder = path.dirname(file);
  return folder !== file && (fs.existsSync(path.join(folder, ".memstead")) || isInMem(folder));
}

async function reportMissing(configured) {
  const message = configured
    ? `The setting memlint.path names no executable: ${configured}`
    : "memlint is not installed. Run `uv tool install .` or `pipx install .` in a checkout of it, or set memlint.path.";
  const choice = await vscode.window.showErrorMessage(message, "Set the Path", "Try Again");
  if (choice === "Set the Path") {
    vscode.commands.executeCommand("workbench.action.openSettings", "memlint.path");
  } else if (choice === "Try Again") {
    vscode.commands.executeCommand("memlint.restart");
  }
}

module.exports = { activate, deactivate };
