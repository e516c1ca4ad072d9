-- Finds the running server, and sends it commands.
local M = {}

M.NAME = 'hive-lsp'
M.INSTALL = 'run `pipx install PATH_OR_GIT_URL` with the hive-lsp repository, '
  .. "or name the program: vim.lsp.config('hive-lsp', { cmd = { '/path/to/hive-lsp', 'serve' } })"

function M.say(message, level)
  vim.notify('hive-lsp: ' .. message, level or vim.log.levels.INFO)
end

--- The configured program, if it cannot be run.
function M.missing_program()
  local cmd = vim.lsp.config[M.NAME].cmd
  return type(cmd) == 'table' and vim.fn.executable(cmd[1]) == 0 and cmd[1] or nil
end

local function in_file()
  return vim.bo.buftype == '' and vim.api.nvim_buf_get_name(0) ~= ''
end

--- The client for this buffer, and the file or folder that a command is about. It starts the server if need be.
---@return vim.lsp.Client?, string?
function M.connect()
  local program = M.missing_program()
  if program then
    return M.say(('`%s` was not found; %s'):format(program, M.INSTALL), vim.log.levels.ERROR)
  end
  local config = vim.deepcopy(vim.lsp.config[M.NAME])
  local place = in_file() and vim.api.nvim_buf_get_name(0) or vim.fn.getcwd()
  local client = vim.lsp.get_clients({ name = M.NAME, bufnr = 0 })[1]
  if not client then
    config.root_dir = vim.fs.root(place, config.root_markers)
    if not config.root_dir then
      return M.say(place .. ' is not in a git repository or under a folder with .ai/', vim.log.levels.WARN)
    end
    client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = in_file() }) or -1)
  end
  local settled = client and vim.wait(60000, function()
    return client.initialized or client.rpc.is_closing()
  end)
  if not settled or not client.initialized then
    return M.say('the server did not start; see ' .. vim.lsp.log.get_filename(), vim.log.levels.ERROR)
  end
  return client, vim.uri_from_fname(place)
end

--- Runs `hive-lsp.<verb>` on this buffer, unless `arguments` has a `uri`. Returns a function that cancels it.
---@param done? fun(result: any, client: vim.lsp.Client)
function M.run(verb, arguments, done)
  local client, uri = M.connect()
  if not client then
    return nil
  end
  local params = { command = 'hive-lsp.' .. verb, arguments = { vim.tbl_extend('keep', arguments, { uri = uri }) } }
  local _, id = client:request('workspace/executeCommand', params, function(failure, result)
    if failure then
      M.say(failure.message, vim.log.levels.ERROR)
    elseif done and result then
      done(result, client)
    end
  end)
  return function()
    return client.requests[id] and client:cancel_request(id)
  end
end

return M
