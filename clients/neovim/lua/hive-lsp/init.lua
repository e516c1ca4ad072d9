-- The user commands. Each takes the table that Neovim gives a command; all data comes from the server.
local quickfix = require('hive-lsp.quickfix')
local server = require('hive-lsp.server')

local M = {}

local KINDS = { 'gotcha', 'decision', 'attempt' }
local KIND_LABELS = {
  gotcha = 'gotcha: a mistake that is easy to make here',
  decision = 'decision: why the code is the way it is',
  attempt = 'attempt: something that was tried, and failed',
}

local cancel_scan, cancel_sensors

function M.kinds_starting(typed)
  return vim.tbl_filter(function(kind)
    return vim.startswith(kind, typed)
  end, KINDS)
end

local function range_of(given, encoding)
  if given.range == 0 then
    return vim.lsp.util.make_range_params(0, encoding).range
  end
  local from, to = vim.api.nvim_buf_get_mark(0, '<'), vim.api.nvim_buf_get_mark(0, '>')
  -- A command is given whole lines. The marks hold the columns, where those lines came from a selection.
  if vim.fn.visualmode() == 'v' and from[1] == given.line1 and to[1] == given.line2 then
    return vim.lsp.util.make_given_range_params(from, to, 0, encoding).range
  end
  local last = vim.str_utfindex(vim.fn.getline(given.line2), encoding)
  return { start = { line = given.line1 - 1, character = 0 }, ['end'] = { line = given.line2 - 1, character = last } }
end

--- `:[range]HiveCapture [gotcha|decision|attempt] [title]`
function M.capture(given)
  local client, uri = server.connect()
  if not client then
    return
  end
  local range, words = range_of(given, client.offset_encoding), vim.deepcopy(given.fargs)
  local function write(kind)
    if kind then
      -- Without a title, the server offers the patterns and asks for one.
      local title = #words > 0 and table.concat(words, ' ') or nil
      server.run('capture', { uri = uri, range = range, type = kind, title = title })
    end
  end
  if KIND_LABELS[words[1]] then
    return write(table.remove(words, 1))
  end
  vim.ui.select(KINDS, {
    prompt = 'Capture a lesson',
    format_item = function(kind)
      return KIND_LABELS[kind]
    end,
  }, write)
end

--- Each card of a briefing ends with the link to its lesson.
local function follow_link()
  for _, line in ipairs(vim.fn.getline('.', '$')) do
    local uri = line:match('%]%(<(file:[^>]+)>%)')
    if uri then
      vim.cmd.pclose()
      return vim.cmd.edit(vim.fn.fnameescape(vim.uri_to_fname(uri)))
    end
  end
end

function M.briefing()
  server.run('briefing', { show = false }, function(page)
    local buffer = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, false, vim.split(vim.trim(page.markdown), '\n'))
    vim.cmd.pclose()
    vim.api.nvim_open_win(buffer, true, { split = 'below' })
    vim.bo.filetype, vim.bo.bufhidden, vim.bo.modifiable, vim.wo.previewwindow = 'markdown', 'wipe', false, true
    vim.wo[0][0].conceallevel, vim.wo[0][0].concealcursor, vim.wo[0][0].linebreak = 2, 'n', true
    -- It hides the links' addresses, where Neovim was built with its Markdown parser.
    pcall(vim.treesitter.start)
    vim.keymap.set('n', 'q', '<Cmd>pclose<CR>', { buffer = true, desc = 'Close the briefing' })
    vim.keymap.set('n', '<CR>', follow_link, { buffer = true, desc = 'Open the lesson' })
  end)
end

function M.learn()
  server.run('learn', {})
end

function M.search(given)
  server.run(given.args == '' and 'list' or 'search', { query = given.args }, function(result, client)
    if #result.memories == 0 then
      return server.say(given.args == '' and 'no memories yet; :HiveCapture writes one' or 'no memory matches')
    end
    vim.ui.select(result.memories, {
      prompt = 'Memories',
      format_item = function(memory)
        return ('%s (%s, %s)'):format(memory.title, memory.type, memory.status)
      end,
    }, function(memory)
      if memory then
        vim.lsp.util.show_document({ uri = memory.uri }, client.offset_encoding, { reuse_win = true })
      end
    end)
  end)
end

local function review(verb, reason)
  if vim.bo.modified then
    return server.say('write the buffer first', vim.log.levels.WARN)
  end
  local buffer = vim.api.nvim_get_current_buf()
  server.run(verb, { reason = reason }, function(memory)
    vim.cmd.checktime(tostring(buffer))
    server.say(('"%s" is %s'):format(memory.title, memory.status))
  end)
end

function M.approve()
  review('approve')
end

function M.reject(given)
  review('reject', given.args)
end

--- The lesson of the finding on the cursor's line, or else this buffer.
local function lesson_here()
  for _, found in ipairs(vim.diagnostic.get(0, { lnum = vim.fn.line('.') - 1 })) do
    local uri = found.source == server.NAME and vim.tbl_get(found, 'user_data', 'lsp', 'codeDescription', 'href')
    if uri then
      return uri
    end
  end
end

function M.block(given)
  server.run('block', { uri = lesson_here(), acceptExisting = given.bang })
end

function M.fix_all()
  server.run('fixAll', { uri = lesson_here() })
end

function M.init()
  server.run('init', {})
end

function M.scan(given)
  local was_running = cancel_scan and cancel_scan()
  if given.bang then
    quickfix.stop_following()
    server.run('clearScan', {})
    return server.say(was_running and 'the scan was stopped' or "the scan's diagnostics are cleared")
  end
  cancel_scan = server.run('scan', {}, quickfix.follow)
end

function M.run_sensors(given)
  local was_running = cancel_sensors and cancel_sensors()
  if given and given.bang then
    return server.say(was_running and 'the command sensors were stopped' or 'no command sensor is running')
  end
  if vim.bo.modified then
    return server.say('command sensors read the saved files; write the buffer first', vim.log.levels.WARN)
  end
  cancel_sensors = server.run('runSensors', {}, quickfix.show)
end

return M
