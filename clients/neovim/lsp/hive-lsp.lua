-- With no `filetypes`, the server attaches to every file: a lesson can be about any of them.
---@type vim.lsp.Config
return {
  cmd = { 'hive-lsp', 'serve' },
  root_markers = { '.git', '.ai' },
  workspace_required = true,
}
