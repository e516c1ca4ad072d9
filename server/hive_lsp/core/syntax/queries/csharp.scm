(namespace_declaration name: (_) @name) @namespace
(file_scoped_namespace_declaration name: (_) @name) @package
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(struct_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(delegate_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(local_function_statement name: (_) @name) @function
(enum_member_declaration name: (_) @name) @constant
(property_declaration name: (_) @name) @field
(event_declaration name: (_) @name) @field
(field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(event_field_declaration (variable_declaration (variable_declarator name: (_) @name))) @field
(record_declaration (parameter_list (parameter name: (_) @name) @field))

[(lambda_expression) (anonymous_method_expression) (accessor_declaration) (operator_declaration) (indexer_declaration)] @closure
[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement)] @block
(parameter name: (_) @local)
(implicit_parameter) @local
(variable_declarator name: (_) @local)
(foreach_statement left: (_) @local)
(catch_declaration name: (_) @local)
(declaration_pattern name: (_) @local)
(declaration_expression name: (_) @local)
(argument name: (_) @label)
(initializer_expression (assignment_expression left: (identifier) @label))
(using_directive) @import
[(comment) (string_literal) (verbatim_string_literal) (raw_string_literal) (string_content)] @prose
