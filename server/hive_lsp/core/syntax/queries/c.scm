; Shared by C and C++. The name of a @declarator is found by unwrapping it.
(function_definition declarator: (_) @declarator) @function
(declaration declarator: (_) @declarator) @variable
(field_declaration declarator: (_) @declarator) @field
(type_definition declarator: (_) @declarator) @type
(struct_specifier name: (_) @declarator body: (_)) @type
(union_specifier name: (_) @declarator body: (_)) @type
(enum_specifier name: (_) @declarator body: (_)) @type
(enumerator name: (_) @name) @constant
(preproc_def name: (_) @name) @constant
(preproc_function_def name: (_) @name) @function

[(compound_statement) (for_statement)] @block
(parameter_declaration declarator: (_) @local)
(preproc_params) @local
(field_designator (field_identifier) @label)
(preproc_include) @import
[(comment) (string_literal)] @prose
