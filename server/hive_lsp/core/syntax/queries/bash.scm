(function_definition name: (_) @name) @function
(program (variable_assignment name: (variable_name) @name) @variable)
(list (variable_assignment name: (variable_name) @name) @variable)
(if_statement (variable_assignment name: (variable_name) @name) @variable)
(declaration_command (variable_assignment name: (variable_name) @name)) @variable

(declaration_command (variable_name) @local)
(for_statement variable: (_) @local)
(command argument: (word) @label)
(command name: (command_name) @_source (#any-of? @_source "source" ".")) @import
[(comment) (string_content) (raw_string) (heredoc_content)] @prose
