-- With no `filetypes`, the server attaches to every file: a lesson can be about any of them.
---@type vim.lsp.Config
return {
  cmd = { 'hive-lsp', 'serve' },
  root_markers = { '.git', '.ai' },
  workspace_required = true,
  on_attach = function(_, buffer)
    if vim.lsp.codelens.enable then -- new in 0.12
      vim.lsp.codelens.enable(true, { bufnr = buffer })
    end
  end,
}
