// Finds the memlint executable, and tells whether it runs.

const { execFile } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const windows = process.platform === "win32";

/** The absolute path of the executable, or undefined. `folders` are the workspace's, if they are trusted. */
function findMemlint(configured, folders) {
  const name = configured.replace(/^~(?=[\\/])/, os.homedir()) || "memlint";
  const file = windows && !path.extname(name) ? `${name}.exe` : name;
  if (path.isAbsolute(file)) {
    return [file].find(isExecutable);
  }
  const searched = [
    ...folders.map((folder) => path.join(folder, ".venv", windows ? "Scripts" : "bin")),
    // A relative entry would let whichever folder is current supply the program.
    ...(process.env.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder)),
    // uv and pipx install here, and an editor started from the desktop often lacks it on PATH.
    path.join(os.homedir(), ".local", "bin"),
  ];
  return (path.basename(file) === file ? searched : folders).map((folder) => path.join(folder, file)).find(isExecutable);
}

/** A sentence that says why the executable does not run, or undefined if it does. */
function whyBroken(command) {
  return new Promise((resolve) => {
    execFile(command, ["--version"], { cwd: os.homedir(), timeout: 60_000 }, (error, _output, errors) => {
      if (!error) {
        resolve(undefined);
      } else if (error.code === "ENOENT") {
        // The file is there, so it is the interpreter on its first line that is not.
        resolve("the Python that it was installed with is gone.");
      } else {
        resolve(`${errors.trim().split("\n").at(-1) || "it failed without a message"}.`);
      }
    });
  });
}

function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { findMemlint, whyBroken };
