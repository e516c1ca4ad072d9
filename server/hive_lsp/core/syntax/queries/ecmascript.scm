; Shared by JavaScript, TypeScript and TSX.
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @class
(class name: (_) @name) @class
(method_definition name: [(property_identifier) (private_property_identifier)] @name) @method
(variable_declarator name: (identifier) @name) @variable
(export_statement (lexical_declaration (variable_declarator name: [
  (object_pattern (shorthand_property_identifier_pattern) @name)
  (array_pattern (identifier) @name)]) @variable))
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression)]) @method
(assignment_expression
  left: (member_expression object: [(identifier) (member_expression)] @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function) (class)]) @function
(assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  (#any-of? @owner "exports" "module.exports")) @variable
(assignment_expression
  left: (member_expression) @_exports right: (function_expression name: (_) @name)
  (#eq? @_exports "module.exports")) @function
(assignment_expression left: (member_expression object: (this) property: (_) @name)) @attribute

[(arrow_function) (function_expression) (generator_function)] @closure
[(statement_block) (for_statement) (for_in_statement) (catch_clause)] @block
(formal_parameters) @local
(arrow_function parameter: (_) @local)
(variable_declarator name: [(object_pattern) (array_pattern)] @local)
(for_in_statement left: (_) @local)
(catch_clause parameter: (_) @local)
(pair key: (property_identifier) @label)
(import_statement) @import
(export_statement source: (_)) @import
(variable_declarator
  value: [
    (call_expression function: [(identifier) (import)] @_load)
    (await_expression (call_expression function: (import) @_load))
    (member_expression object: (call_expression function: (identifier) @_load))]
  (#any-of? @_load "require" "import")) @import
[(comment) (string_fragment) (regex)] @prose
