if vim.g.loaded_hive_lsp then
  return
end
vim.g.loaded_hive_lsp = true

if vim.fn.has('nvim-0.11.2') == 0 then
  vim.notify('hive-lsp needs Neovim 0.11.2 or newer', vim.log.levels.ERROR)
  return
end

vim.lsp.enable('hive-lsp')

-- Neovim starts servers on FileType, which never fires for a file of a kind that it does not know.
vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufNewFile' }, {
  group = vim.api.nvim_create_augroup('hive-lsp', {}),
  callback = vim.schedule_wrap(function(event)
    local is_untyped = vim.api.nvim_buf_is_loaded(event.buf) and vim.bo[event.buf].filetype == ''
    if is_untyped and vim.lsp.is_enabled('hive-lsp') then
      vim.api.nvim_exec_autocmds('FileType', { group = 'nvim.lsp.enable', buffer = event.buf, modeline = false })
    end
  end),
})

local function command(name, verb, options)
  vim.api.nvim_create_user_command(name, function(given)
    require('hive-lsp')[verb](given)
  end, options)
end

command('HiveCapture', 'capture', {
  desc = 'Capture a lesson about the selection, or the call under the cursor',
  range = true,
  nargs = '*',
  complete = function(typed)
    return require('hive-lsp').kinds_starting(typed)
  end,
})
command('HiveBriefing', 'briefing', { desc = 'Open the briefing for this file' })
command('HiveSearch', 'search', { desc = 'Search the memories, or list them all', nargs = '*' })
command('HiveLearn', 'learn', { desc = "Learn a sensor from this file's uncommitted fix" })
command('HiveBlock', 'block', { desc = 'Make this lesson block; with !, despite matches in old code', bang = true })
command('HiveFixAll', 'fix_all', { desc = "Fix all of this lesson's matches, after a preview" })
command('HiveInit', 'init', { desc = 'Set this repository up: the .ai/ folder and the git hooks' })
command('HiveApprove', 'approve', { desc = 'Approve the memory in this buffer' })
command('HiveReject', 'reject', { desc = 'Reject the memory in this buffer, with a reason', nargs = '*' })
command('HiveScan', 'scan', { desc = 'Scan every file into the quickfix list; with !, stop or clear it', bang = true })
command('HiveRunSensors', 'run_sensors', { desc = "Run this file's command sensors; with !, stop them", bang = true })
