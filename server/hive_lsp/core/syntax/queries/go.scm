(function_declaration name: (_) @name) @function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name) @method
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(method_elem name: (_) @name) @method
(field_declaration (field_identifier) @name) @field
(const_spec (identifier) @name) @constant
(var_spec (identifier) @name) @variable

[(func_literal) (function_type)] @closure
[(block) (if_statement) (for_statement) (expression_case) (type_switch_statement) (communication_case)] @block
(parameter_declaration (identifier) @local)
(variadic_parameter_declaration (identifier) @local)
(short_var_declaration left: (_) @local)
(range_clause left: (_) @local)
(receive_statement left: (_) @local)
(type_switch_statement alias: (_) @local)
(keyed_element key: (literal_element (identifier) @label))
[(label_name) (package_clause)] @label
(import_spec) @import
[(comment) (interpreted_string_literal) (raw_string_literal)] @prose
