// Finds the memlint executable.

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

function isExecutable(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

module.exports = { findMemlint };
