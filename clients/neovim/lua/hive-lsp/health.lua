local server = require('hive-lsp.server')

local M = {}

function M.check()
  vim.health.start('hive-lsp')
  local program = server.missing_program()
  if program then
    return vim.health.error(('`%s` was not found'):format(program), server.INSTALL)
  end
  vim.health.ok('the server is installed')
  local clients = vim.lsp.get_clients({ name = server.NAME })
  for _, client in ipairs(clients) do
    vim.health.ok(('version %s is running in %s'):format(client.server_info.version, client.root_dir))
  end
  if #clients == 0 then
    vim.health.info('it starts when you open a file in a git repository, or under a folder with .ai/')
  end
end

return M
