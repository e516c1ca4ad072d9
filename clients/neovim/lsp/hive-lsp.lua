local function handled_by(name)
  return function(...)
    return require('hive-lsp.handlers')[name](...)
  end
end

-- With no `filetypes`, the server attaches to every file: a lesson can be about any of them.
---@type vim.lsp.Config
return {
  cmd = { 'hive-lsp', 'serve' },
  root_markers = { '.git', '.ai' },
  workspace_required = true,
  capabilities = {
    -- The server then pushes its diagnostics, and those of a scan with them.
    workspace = { diagnostics = { refreshSupport = false } },
    experimental = { ['hive-lsp/ask'] = true, ['hive-lsp/locations'] = true, ['hive-lsp/changed'] = true },
  },
  handlers = {
    ['hive-lsp/ask'] = handled_by('ask'),
    ['hive-lsp/locations'] = handled_by('locations'),
    ['hive-lsp/changed'] = handled_by('changed'),
  },
  on_attach = function(_, buffer)
    if vim.lsp.codelens.enable then -- new in 0.12
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,
}
