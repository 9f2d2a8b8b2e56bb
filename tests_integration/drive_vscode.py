"""Drives the real extension in code-server, with Chromium, on this machine alone. `.ci/code-server` runs this."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.command import CUP, DANGLING, WARNED, commit, git
from tests.support import memo, workspace, write
from tests_integration.test_vscode import packaged

MEMLINT = os.path.join(os.path.dirname(sys.executable), "memlint")
PATIENCE_SECONDS = 30
SETTINGS = {
    "security.workspace.trust.enabled": False,
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "extensions.autoUpdate": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "git.enabled": False,
    # The list opens as one types, which is when Enter can accept an item by mistake.
    "[markdown]": {"editor.quickSuggestions": {"other": "on"}, "editor.wordBasedSuggestions": "off"},
}
POT = memo(claim="It fills [[cup|a cup]].", rows="- **REFERENCES**: [[cup]]")

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def eventually(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.1)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    """That of a code-server with the extension installed, and nothing of the user's."""
    home = tmp_path_factory.mktemp("code-server")
    write(home, {"data/User/settings.json": json.dumps(SETTINGS)})
    # Extensions get the PATH of a login shell, so memlint goes where uv and pipx would put it.
    (home / ".local/bin").mkdir(parents=True)
    (home / ".local/bin/memlint").symlink_to(MEMLINT)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [shutil.which("code-server"), "--config", home / "config.yaml", "--user-data-dir", home / "data"]
    command += ["--extensions-dir", home / "extensions"]
    # It needs the Node.js that was installed with it.
    path = os.pathsep.join([os.path.dirname(command[0]), os.environ["PATH"]])
    # An empty gallery keeps it from asking a marketplace about anything.
    environment = os.environ | {"HOME": str(home), "PATH": path, "EXTENSIONS_GALLERY": "{}"}
    subprocess.run([*command, "--install-extension", packaged(home)], env=environment, check=True)
    command += ["--auth", "none", "--bind-addr", f"127.0.0.1:{port}", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen([*command, "--disable-workspace-trust"], env=environment, start_new_session=True) as server:
        try:
            eventually(lambda: is_listening(port))
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGTERM)


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def window(address, tmp_path):
    """Opens a folder. A failure leaves a screenshot in the test's temporary folder."""

    @contextmanager
    def open_folder(root):
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1400, "height": 900})
            page.route(lambda url: not url.startswith(address), lambda route: route.abort())
            page.goto(f"{address}/?folder={root}")
            expect(page.locator(".explorer-folders-view .monaco-list-row").first).to_be_visible()
            try:
                yield Window(page, root)
            except Exception:
                page.screenshot(path=tmp_path / "failure.png")
                raise

    return open_folder


class Window:
    def __init__(self, page, root):
        self.page = page
        self.root = root
        self.keys = page.keyboard
        self.suggestions = page.locator(".suggest-widget.visible")

    def pick(self, text, label):
        """Type into the quick input, which `>` turns into the command palette."""
        self.keys.press("F1")
        self.page.locator(".quick-input-box input").fill(text)
        self.page.locator(".quick-input-list .monaco-list-row", has_text=label).first.click()

    def run(self, command):
        self.pick(f">{command}", command)

    def open(self, name, line=1, column=1):
        self.in_explorer(name).dblclick()
        expect(self.page.locator(".tab.active")).to_contain_text(name)
        self.pick(f":{line}:{column}", f"line {line}")
        expect(self.page.locator("#status\\.editor\\.selection")).to_contain_text(f"Ln {line}, Col {column}")

    def type(self, text):
        self.keys.type(text, delay=80)

    def in_explorer(self, name):
        return self.page.locator(".explorer-folders-view").get_by_role("treeitem", name=name, exact=True)

    def expect_problems(self, errors, warnings=0):
        expect(self.page.locator("#status\\.problems")).to_have_text(re.compile(rf"^\s*{errors}\s+{warnings}\s*$"))

    def expect_saved(self, name, text):
        self.run("File: Save All Files")
        eventually(lambda: (self.root / name).exists() and (self.root / name).read_text() == text)


def test_completion_deletes_nothing_and_enter_is_a_new_line(window, tmp_path):
    spec = "---\ntype: spec\n{}tags: tea\n---\n\n# Pot\n\n## Identity\nA pot.\n\n{}It pours well.\n"
    with window(workspace(tmp_path / "kb", {"pot.md": spec.format("", "")})) as code:
        code.expect_problems(1)
        code.open("pot.md", 11)
        code.type("## Ratio")
        expect(code.suggestions).to_contain_text("Rationale")
        code.type("nale")
        expect(code.suggestions).to_be_hidden()
        code.keys.press("Enter")
        code.open("pot.md", 3)
        code.type("level: M")
        expect(code.suggestions).to_contain_text("M1")
        code.type("1")
        expect(code.suggestions).to_be_hidden()
        code.keys.press("Enter")
        code.open("pot.md", 12)
        code.type("## Purp")
        expect(code.suggestions).to_contain_text("Purpose")
        code.keys.press("Enter")
        code.type("\nTea.\n\n")
        code.expect_saved("pot.md", spec.format("level: M1\n", "## Purpose\nTea.\n\n## Rationale\n"))


def test_faulty_settings_stay_in_the_problems_and_hide_nothing(window, tmp_path):
    good = 'ignore = ["unknown-section"]\n'
    root = workspace(tmp_path / "kb", {"pot.md": DANGLING, "warned.md": WARNED, "memlint.toml": good})
    with window(root) as code:
        code.run("View: Focus Problems")
        for faulty, word in [("selct = []", "selct"), ("selct = []", "selct"), ('baseline = "known.json"', "known")]:
            code.expect_problems(1)
            write(root, {"memlint.toml": good + faulty})
            code.expect_problems(2)
            expect(code.page.locator(".markers-panel .monaco-list-row", has_text=word)).to_contain_text("Ln 2")
            write(root, {"memlint.toml": good})


def test_a_dead_server_shows_in_the_status_bar_and_a_click_restarts_it(window, tmp_path):
    # The launcher notes the server's process id, and refuses to start one while there is a file named `off`.
    launcher = tmp_path / "memlint"
    launcher.write_text(
        f'#!/bin/sh\n[ "$1" = server ] && [ -e "{tmp_path}/off" ] && exit 1\n'
        f'echo $$ > "{tmp_path}/pid"\nexec "{sys.executable}" -m memlint "$@"\n'
    )
    launcher.chmod(0o755)
    settings = json.dumps({"memlint.path": str(launcher)})
    with window(workspace(tmp_path / "kb", {"pot.md": DANGLING, ".vscode/settings.json": settings})) as code:
        code.expect_problems(1)
        (tmp_path / "off").touch()
        os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
        status = code.page.locator(".statusbar-item", has_text="memlint is not running")
        expect(status).to_be_visible()
        code.page.wait_for_timeout(5000)
        (tmp_path / "off").unlink()
        write(code.root, {"jug.md": DANGLING})
        status.click()
        code.expect_problems(2)
        expect(status).to_be_hidden()


def test_a_broken_install_is_named_and_the_path_can_be_set(window, tmp_path):
    launcher = write(tmp_path, {"memlint": f"#!{tmp_path}/gone/python\n"}) / "memlint"
    launcher.chmod(0o755)
    settings = json.dumps({"memlint.path": str(launcher)})
    with window(workspace(tmp_path / "kb", {"pot.md": DANGLING, ".vscode/settings.json": settings})) as code:
        toast = code.page.locator(".notification-toast", has_text="the Python that it was installed with is gone")
        toast.get_by_role("button", name="Set the Path").click()
        code.page.locator(".quick-input-box input").fill(MEMLINT)
        code.keys.press("Enter")
        code.expect_problems(1)


def test_an_untouched_tab_does_not_keep_a_deleted_entity_alive(window, tmp_path):
    with window(workspace(tmp_path / "kb", {"pot.md": POT, "cup.md": CUP, "warned.md": WARNED})) as code:
        code.open("cup.md")
        code.expect_problems(0, 1)
        (code.root / "cup.md").unlink()
        code.expect_problems(1, 1)
        (code.root / "warned.md").unlink()
        code.run("memlint: Restart the Server")
        code.page.wait_for_timeout(5000)
        code.expect_problems(1, 0)
        expect(code.page.locator(".tab.active")).to_contain_text("cup.md")


def test_a_mem_that_a_branch_switch_brings_is_found_every_time(window, tmp_path):
    root = commit(write(tmp_path / "project", {"notes.txt": "No mem yet."}))
    git(root, "switch", "--create", "with-mem")
    workspace(root / "docs/deep/kb", {"pot.md": DANGLING})
    git(commit(root), "switch", "main")
    with window(root) as code:
        code.page.wait_for_timeout(5000)
        for _ in range(8):
            git(root, "switch", "with-mem")
            code.expect_problems(1)
            git(root, "switch", "main")
            code.expect_problems(0)


def test_creating_a_missing_entity_opens_it(window, tmp_path):
    with window(workspace(tmp_path / "kb", {"pot.md": memo(claim="[[Symbol Table]]")})) as code:
        code.expect_problems(1)
        code.open("pot.md", 11, 4)
        # VS Code drops a request for actions when another provider starts, as its own for markdown does about now.
        code.page.wait_for_timeout(5000)
        code.keys.press("Control+.")
        expect(code.page.locator(".action-widget .focused")).to_contain_text("Create the memo")
        code.keys.press("Enter")
        expect(code.page.locator(".tab.active")).to_contain_text("symbol-table.md")
        code.expect_saved("pot.md", memo(claim="[[symbol-table|Symbol Table]]"))
        eventually(lambda: "\n# Symbol Table\n" in (code.root / "symbol-table.md").read_text())


def test_f2_on_a_link_renames_its_entity_and_one_undo_takes_it_back(window, tmp_path):
    files = {"pot.md": POT, "jug.md": POT, ".memstead/anchors.json": '{"version": 1, "entities": {"kb--cup": []}}'}
    with window(workspace(tmp_path / "kb", {**files, "cup.md": CUP, "warned.md": WARNED})) as code:
        code.expect_problems(0, 1)
        code.open("pot.md", 11, 13)
        code.keys.press("F2")
        name = code.page.locator(".rename-box input")
        expect(name).to_have_value("cup")
        name.fill("mug")
        code.keys.press("Enter")
        expect(code.in_explorer("mug.md")).to_be_visible()
        for file, text in files.items():
            code.expect_saved(file, text.replace("[[cup", "[[mug").replace("kb--cup", "kb--mug"))
        expect(code.page.locator(".notification-toast", has_text="memlint")).to_have_count(0)
        code.expect_problems(0, 1)
        code.keys.press("Control+z")
        expect(code.in_explorer("cup.md")).to_be_visible()
        for file, text in files.items():
            code.expect_saved(file, text)


@pytest.mark.parametrize(("old", "new", "link"), [("cup.md", "mug.md", "shelf/mug"), ("shelf", "rack", "rack/cup")])
def test_renaming_in_the_explorer_updates_the_links(window, tmp_path, old, new, link):
    files = {"pot.md": POT.replace("[[cup", "[[shelf/cup"), "shelf/cup.md": CUP, "warned.md": WARNED}
    with window(workspace(tmp_path / "kb", files)) as code:
        code.expect_problems(0, 1)
        code.in_explorer("shelf").click()
        code.in_explorer(old).click()
        code.keys.press("F2")
        code.page.locator(".explorer-folders-view input").fill(new)
        code.keys.press("Enter")
        # VS Code asks whether an extension may add its changes to a move.
        code.page.get_by_role("dialog").get_by_role("button", name="OK").click()
        expect(code.in_explorer(new)).to_be_visible()
        code.expect_saved("pot.md", POT.replace("[[cup", f"[[{link}"))
        code.expect_problems(0, 1)
