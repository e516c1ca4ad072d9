(package_header (qualified_identifier) @name) @package
(class_declaration name: (_) @name) @class
(object_declaration name: (_) @name) @class
(function_declaration name: (_) @name) @function
(type_alias type: (identifier) @name) @type
(enum_entry (identifier) @name) @constant
(property_declaration (variable_declaration (identifier) @name)) @variable
(class_parameter ["val" "var"] . (identifier) @name) @field

[(lambda_literal) (anonymous_function) (anonymous_initializer) (secondary_constructor) (getter) (setter)] @closure
[(block) (for_statement) (catch_block)] @block
(parameter . (identifier) @local)
(class_parameter (identifier) @local . ":")
(variable_declaration (identifier) @local)
(catch_block (identifier) @local)
(value_argument (identifier) @label . "=")
(import) @import
[(line_comment) (block_comment) (string_content)] @prose
