(package_declaration [(identifier) (scoped_identifier)] @name) @package
(class_declaration name: (_) @name) @class
(record_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(method_declaration name: (_) @name) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name) @method
(enum_constant name: (_) @name) @constant
(constant_declaration (variable_declarator name: (_) @name)) @constant
(field_declaration (variable_declarator name: (_) @name)) @field
(record_declaration (formal_parameters (formal_parameter name: (_) @name) @field))

[(lambda_expression) (static_initializer)] @closure
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement)] @block
(formal_parameter name: (_) @local)
(spread_parameter (variable_declarator name: (_) @local))
(catch_formal_parameter name: (_) @local)
(local_variable_declaration (variable_declarator name: (_) @local))
(enhanced_for_statement name: (_) @local)
(resource name: (_) @local)
(instanceof_expression name: (_) @local)
(lambda_expression parameters: [(identifier) (inferred_parameters)] @local)
(element_value_pair key: (_) @label)
(import_declaration) @import
[(line_comment) (block_comment) (string_literal)] @prose
