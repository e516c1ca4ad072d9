-- What the server asks of this client beyond plain LSP; see docs/editor-protocol.md.
local M = {}

--- Neovim runs a request's handler in a coroutine, and sends what it returns.
function M.ask(_, question)
  local waiting = coroutine.running()
  vim.ui.input({ prompt = ('%s. %s: '):format(question.title, question.prompt) }, function(text)
    vim.schedule(function()
      coroutine.resume(waiting, text or vim.NIL)
    end)
  end)
  return coroutine.yield()
end

function M.locations(_, places, context)
  local encoding = vim.lsp.get_client_by_id(context.client_id).offset_encoding
  vim.fn.setqflist({}, ' ', { title = places.title, items = vim.lsp.util.locations_to_items(places.locations, encoding) })
  vim.cmd('botright cwindow')
end

--- The server has rewritten a lesson, perhaps one that is open.
function M.changed()
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local is_lesson = vim.api.nvim_buf_get_name(buffer):find('[/\\]%.ai[/\\]memories[/\\]')
    if is_lesson and vim.api.nvim_buf_is_loaded(buffer) and not vim.bo[buffer].modified then
      vim.cmd('silent! checktime ' .. buffer)
    end
  end
end

return M
