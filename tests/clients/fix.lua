-- Waits for a diagnostic, prints the text that it marks, applies the preferred fix and saves.
local function wait_until(what, condition)
  assert(vim.wait(120000, condition, 20), "waited in vain for " .. what)
end

vim.cmd("filetype on")
dofile("init.lua")
vim.cmd.edit(arg[1])
wait_until("a diagnostic", function()
  return #vim.diagnostic.get(0) > 0
end)

local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
io.write(found.code, " ", marked[1])

vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.isPreferred
  end,
})
wait_until("the diagnostic to go", function()
  return vim.iter(vim.diagnostic.get(0)):all(function(left)
    return left.code ~= found.code
  end)
end)
vim.cmd.write()
