(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(union_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(associated_type name: (_) @name) @type
(enum_variant name: (_) @name) @constant
(const_item name: (_) @name) @constant
(static_item name: (_) @name) @constant
(field_declaration name: (_) @name) @field
(mod_item name: (_) @name body: (_)) @namespace
(impl_item type: (_) @name) @extension

(closure_expression) @closure
[(block) (for_expression) (match_arm) (if_expression) (while_expression)] @block
(parameter pattern: (_) @local)
(closure_parameters) @local
(let_declaration pattern: (_) @local)
(let_condition pattern: (_) @local)
(for_expression pattern: (_) @local)
(match_arm pattern: (_) @local)
(field_initializer field: (_) @label)
(use_declaration) @import
[(line_comment) (block_comment) (string_literal) (raw_string_literal)] @prose
