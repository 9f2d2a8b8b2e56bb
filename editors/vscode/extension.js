// Starts `memlint server`, and shows in the status bar when it is not running. All else comes from the server.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");
const { findMemlint, whyBroken } = require("./find");

const documentSelector = [{ scheme: "file", pattern: "**/*.{md,yaml,toml,json,jsonl}" }];

let client;
let outputChannel;
let statusItem;
// Restarts take turns, so that two never leave two servers.
let restarts = Promise.resolve();
// Whether memlint cannot be started, and the user has not been told since no mem was in sight.
let isUntold = false;

function activate(context) {
  outputChannel = vscode.window.createOutputChannel("memlint", { log: true });
  statusItem = createStatusItem();
  context.subscriptions.push(
    outputChannel,
    statusItem,
    vscode.commands.registerCommand("memlint.restart", () => restart(true)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("memlint") && restart(true)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => restart(false)),
    vscode.workspace.onDidOpenTextDocument((document) => isUntold && isInMem(document.uri.fsPath) && restart(true)),
  );
  return restart(false);
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  // A server that has already died cannot be stopped, and need not be.
  await stopping?.dispose().catch(() => {});
}

function restart(isAsked) {
  isUntold = false;
  restarts = restarts.then(() => start(isAsked)).catch((error) => outputChannel.error(error));
  return restarts;
}

/** The server runs in a window with no mem too, since a branch switch may bring one. */
async function start(isAsked) {
  await deactivate();
  const command = findCommand();
  if (!command) {
    await reportUnusable(whyMissing(), isAsked);
    return;
  }
  const fault = await whyBroken(command);
  if (fault) {
    await reportUnusable(`${command} does not run: ${fault} Install memlint again, or set memlint.path.`, isAsked);
    return;
  }
  outputChannel.info(`Starting ${command}`);
  // Away from any checkout, whose files a launcher script or Python could pick up.
  const server = { command, args: ["server"], options: { cwd: path.parse(os.homedir()).root } };
  const options = { documentSelector, outputChannel, middleware: { didOpen } };
  const starting = new LanguageClient("memlint", "memlint", server, options);
  client = starting;
  starting.onDidChangeState(({ newState }) => client === starting && showState(newState));
  await starting.start();
}

/** The server cannot tell the untouched tab of a deleted file from a new file that is not yet saved. */
async function didOpen(document, next) {
  await next(document);
  if (!document.isDirty && !fs.existsSync(document.uri.fsPath)) {
    await client?.sendNotification("textDocument/didSave", { textDocument: { uri: document.uri.toString() } });
  }
}

function configuredPath() {
  return vscode.workspace.getConfiguration("memlint").get("path") ?? "";
}

function findCommand() {
  const folders = vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : [];
  const paths = folders.map((folder) => folder.uri.fsPath);
  return findMemlint(configuredPath(), paths);
}

function whyMissing() {
  if (configuredPath()) {
    return `The setting memlint.path names no executable: ${configuredPath()}`;
  }
  return "memlint is not installed. Run `uv tool install .` or `pipx install .` in a checkout of it, or set memlint.path.";
}

async function isNearMem() {
  const inSight = [...(vscode.workspace.workspaceFolders ?? []), ...vscode.workspace.textDocuments];
  if (inSight.some(({ uri }) => isInMem(uri.fsPath))) {
    return true;
  }
  const below = await vscode.workspace.findFiles("**/.memstead/{workspace.toml,config.json}", undefined, 1);
  return below.length > 0;
}

function isInMem(fileOrFolder) {
  if (fs.existsSync(path.join(fileOrFolder, ".memstead"))) {
    return true;
  }
  const parent = path.dirname(fileOrFolder);
  return parent !== fileOrFolder && isInMem(parent);
}

function createStatusItem() {
  const item = vscode.window.createStatusBarItem("memlint.status", vscode.StatusBarAlignment.Left);
  item.name = "memlint";
  item.text = "$(error) memlint is not running: click to restart";
  item.backgroundColor = new vscode.ThemeColor("statusBarItem.errorBackground");
  item.command = "memlint.restart";
  return item;
}

function showState(state) {
  if (state === State.Running) {
    statusItem.hide();
  } else if (state !== State.Starting) {
    showStopped("The server has stopped, so no file is checked. The memlint output channel has its log.");
  }
}

function showStopped(reason) {
  statusItem.tooltip = reason;
  statusItem.show();
}

/** Most windows have nothing to do with a mem, and must not hear that memlint is missing. */
async function reportUnusable(reason, isAsked) {
  isUntold = !isAsked && !(await isNearMem());
  if (!isUntold) {
    showStopped(reason);
    // The user may never answer, so no restart waits for this.
    offerRemedies(reason);
  }
}

async function offerRemedies(reason) {
  const choice = await vscode.window.showErrorMessage(reason, "Set the Path", "Try Again");
  if (choice === "Set the Path") {
    await askForPath();
  } else if (choice === "Try Again") {
    await restart(true);
  }
}

/** In a remote window, the settings editor would open on a tab that does not list a machine's settings. */
async function askForPath() {
  const value = await vscode.window.showInputBox({
    title: "memlint.path",
    prompt: "The path of the memlint executable. Leave it empty to have memlint looked for.",
    value: configuredPath(),
    ignoreFocusOut: true,
  });
  if (value === undefined) {
    return;
  }
  const settings = vscode.workspace.getConfiguration("memlint");
  const isSetInWorkspace = settings.inspect("path")?.workspaceValue !== undefined;
  const { Workspace, Global } = vscode.ConfigurationTarget;
  await settings.update("path", value, isSetInWorkspace ? Workspace : Global);
}

module.exports = { activate, deactivate };
