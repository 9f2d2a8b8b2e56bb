// Starts `memlint server`, and shows in the status bar when it is not running. All else comes from the server.

const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const vscode = require("vscode");
const { LanguageClient, State } = require("vscode-languageclient/node");
const { findMemlint, whyBroken } = require("./find");

const documentSelector = [{ scheme: "file", pattern: "**/*.{md,yaml,toml,json,jsonl}" }];
// A branch switch makes many folders at once, and one search after the last is enough.
const SEARCH_DELAY_MS = 500;

let client;
let outputChannel;
let statusItem;
// Restarts take turns, so that two never leave two servers.
let restarts = Promise.resolve();
let searchTimer;

function activate(context) {
  outputChannel = vscode.window.createOutputChannel("memlint", { log: true });
  statusItem = createStatusItem();
  const watcher = vscode.workspace.createFileSystemWatcher("**/*", false, true, true);
  context.subscriptions.push(
    outputChannel,
    statusItem,
    watcher,
    // A new folder may be reported alone, without the mem inside it.
    watcher.onDidCreate((uri) => isFolderOrInStore(uri.fsPath) && startSoonIfWanted()),
    vscode.workspace.onDidOpenTextDocument((document) => isMarkdownFile(document) && startSoonIfWanted()),
    vscode.workspace.onDidChangeWorkspaceFolders(startSoonIfWanted),
    vscode.commands.registerCommand("memlint.restart", () => inTurn(start)),
    vscode.workspace.onDidChangeConfiguration((event) => event.affectsConfiguration("memlint") && inTurn(start)),
    vscode.workspace.onDidGrantWorkspaceTrust(() => inTurn(restartIfWanted)),
  );
  return inTurn(restartIfWanted);
}

async function deactivate() {
  const stopping = client;
  client = undefined;
  // A server that has already died cannot be stopped, and need not be.
  await stopping?.dispose().catch(() => {});
}

function inTurn(step) {
  restarts = restarts.then(step).catch((error) => outputChannel.error(error));
  return restarts;
}

function startSoonIfWanted() {
  clearTimeout(searchTimer);
  const hasTried = () => client !== undefined || statusItem.tooltip !== undefined;
  searchTimer = setTimeout(() => inTurn(() => hasTried() || restartIfWanted()), SEARCH_DELAY_MS);
}

/** Most windows have nothing to do with a mem, and must not hear that memlint is missing. */
async function restartIfWanted() {
  const hasMarkdown = vscode.workspace.textDocuments.some(isMarkdownFile);
  if ((hasMarkdown && findCommand()) || (await isNearMem())) {
    await start();
  }
}

async function start() {
  await deactivate();
  const command = findCommand();
  if (!command) {
    reportUnusable(whyMissing());
    return;
  }
  const fault = await whyBroken(command);
  if (fault) {
    reportUnusable(`${command} does not run: ${fault} Install memlint again, or set memlint.path.`);
    return;
  }
  outputChannel.info(`Starting ${command}`);
  // Away from the workspace, where a launcher script or Python could pick up a checkout's files.
  const server = { command, args: ["server"], options: { cwd: os.homedir() } };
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
  const below = await vscode.workspace.findFiles("**/.memstead/{workspace.toml,config.json}", undefined, 1);
  return below.length > 0 || vscode.workspace.textDocuments.some((document) => isInMem(document.uri.fsPath));
}

function isInMem(file) {
  const folder = path.dirname(file);
  return folder !== file && (fs.existsSync(path.join(folder, ".memstead")) || isInMem(folder));
}

function isMarkdownFile(document) {
  return document.uri.scheme === "file" && document.languageId === "markdown";
}

function isFolderOrInStore(file) {
  return file.includes(".memstead") || fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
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

async function reportUnusable(reason) {
  showStopped(reason);
  const choice = await vscode.window.showErrorMessage(reason, "Set the Path", "Try Again");
  if (choice === "Set the Path") {
    await askForPath();
  } else if (choice === "Try Again") {
    await inTurn(start);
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
