"""Headless Neovim, with the setup that the docs give. `.ci/editors` runs this."""

import json
import os
import subprocess

from tests.command import CUP, FIXABLE, FIXED, snippets
from tests.support import workspace, write

PRELUDE = """
local function wait(condition) assert(vim.wait(60000, condition, 10), "timed out") end
local function shown() return vim.diagnostic.get(0) end
vim.cmd.edit("pot.md")
wait(function() return #shown() > 0 end)
local first = shown()[1]
io.write(vim.json.encode({ first.source, first.code, first.lnum, first.col }))
"""


def neovim(tmp_path, pot, setup, steps):
    """The first diagnostic of `pot.md`, and the file after the steps."""
    root = workspace(tmp_path / "my notes é", {"pot.md": pot, "cup.md": CUP})
    write(tmp_path, {"init.lua": "\n".join(setup), "steps.lua": PRELUDE + steps})
    homes = {f"XDG_{name}_HOME": str(tmp_path / name) for name in ("CONFIG", "DATA", "STATE", "CACHE")}
    command = ["nvim", "--clean", "--headless", "-u", tmp_path / "init.lua", "-l", tmp_path / "steps.lua"]
    done = subprocess.run(command, cwd=root, env=os.environ | homes, capture_output=True, text=True, timeout=180)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout), (root / "pot.md").read_bytes().decode()


def test_neovim_shows_a_diagnostic_and_applies_its_fix(tmp_path):
    steps = """
    vim.api.nvim_win_set_cursor(0, { first.lnum + 1, first.col })
    vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("^Link to") end })
    wait(function() return #shown() == 0 end)
    vim.cmd.write()
    """
    fixed = FIXED.replace("It fills", "你好😀")
    first, after = neovim(tmp_path, fixed.replace("[[cup]].", "[[cups]]."), snippets("editors.md", "lua")[:1], steps)
    assert (first, after) == (["memlint", "dangling-link", 10, 11], fixed)


def test_neovim_makes_the_safe_fixes_on_save(tmp_path):
    steps = "vim.cmd.write() wait(function() return #shown() == 0 end)"
    first, after = neovim(tmp_path, FIXABLE.replace("\n", "\r\n"), snippets("editors.md", "lua"), steps)
    assert (first[1:3], after) == (["malformed-row", 16], FIXED.replace("\n", "\r\n"))


WITH_ANOTHER_FAULT = FIXED + "\n## Aside\nUndeclared.\n"


def test_neovim_renames_an_entity_from_a_link(tmp_path):
    steps = """
    vim.ui.input = function(options, confirm)
      assert(options.default == "cup")
      confirm("shelf/mug")
    end
    vim.fn.search("cup")
    vim.lsp.buf.rename()
    wait(function() return vim.uv.fs_stat("shelf/mug.md") end)
    vim.cmd.wall()
    local client = vim.lsp.get_clients({ name = "memlint" })[1]
    client:request_sync("memlint/idle", vim.empty_dict(), 60000)
    wait(function() return #vim.diagnostic.get() == 1 end)
    assert(not vim.uv.fs_stat("cup.md"))
    """
    _, after = neovim(tmp_path, WITH_ANOTHER_FAULT, snippets("editors.md", "lua")[:1], steps)
    assert after == WITH_ANOTHER_FAULT.replace("[[cup]]", "[[shelf/mug]]")


def test_neovim_updates_the_links_when_a_file_explorer_moves_a_file(tmp_path):
    """The steps are those that explorers such as oil.nvim take."""
    steps = """
    local client = vim.lsp.get_clients({ name = "memlint" })[1]
    assert(client:supports_method("workspace/willRenameFiles"))
    local old, new = vim.fn.getcwd() .. "/cup.md", vim.fn.getcwd() .. "/mug.md"
    local files = { { oldUri = vim.uri_from_fname(old), newUri = vim.uri_from_fname(new) } }
    local answer = client:request_sync("workspace/willRenameFiles", { files = files }, 60000)
    vim.lsp.util.apply_workspace_edit(answer.result, client.offset_encoding)
    vim.lsp.util.rename(old, new)
    vim.cmd.wall()
    """
    _, after = neovim(tmp_path, WITH_ANOTHER_FAULT, snippets("editors.md", "lua")[:1], steps)
    assert after == WITH_ANOTHER_FAULT.replace("[[cup]]", "[[mug]]")
