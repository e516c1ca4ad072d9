-- Findings in the quickfix list.
local M = {}

local TYPES = { 'E', 'W', 'I', 'N' }
local GROUP = 'hive-lsp.scan'

local function text_of(diagnostic)
  return ('[%s] %s'):format(diagnostic.code, diagnostic.message)
end

--- Fills a new list with a command's findings.
function M.show(result, client)
  local items = {}
  for _, file in ipairs(result.files) do
    for _, diagnostic in ipairs(file.diagnostics) do
      local location = { uri = file.uri, range = diagnostic.range }
      local item = vim.lsp.util.locations_to_items({ location }, client.offset_encoding)[1]
      item.type, item.text = TYPES[diagnostic.severity], text_of(diagnostic)
      table.insert(items, item)
    end
  end
  vim.fn.setqflist({}, ' ', { title = 'hive-lsp', items = items })
  vim.cmd('botright cwindow')
end

local function current_items(client)
  local items = {}
  for _, found in ipairs(vim.diagnostic.get(nil, { namespace = vim.lsp.diagnostic.get_namespace(client.id) })) do
    table.insert(items, {
      bufnr = found.bufnr,
      lnum = found.lnum + 1,
      col = found.col + 1,
      type = TYPES[found.severity],
      text = text_of(found),
    })
  end
  table.sort(items, function(one, other)
    if one.bufnr ~= other.bufnr then
      return vim.api.nvim_buf_get_name(one.bufnr) < vim.api.nvim_buf_get_name(other.bufnr)
    end
    return one.lnum < other.lnum or (one.lnum == other.lnum and one.col < other.col)
  end)
  return items
end

--- Shows a scan, and keeps its list equal to the server's diagnostics, with the same entry selected.
function M.follow(result, client)
  M.show(result, client)
  local id, is_due = vim.fn.getqflist({ id = 0 }).id, false
  vim.api.nvim_create_autocmd('DiagnosticChanged', {
    group = vim.api.nvim_create_augroup(GROUP, {}),
    callback = function()
      if not is_due then
        is_due = true
        vim.defer_fn(function()
          is_due = false
          vim.fn.setqflist({}, 'u', { id = id, items = current_items(client) })
        end, 200)
      end
    end,
  })
end

function M.stop_following()
  vim.api.nvim_create_augroup(GROUP, {})
end

return M
