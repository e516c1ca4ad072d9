(class_specifier name: (_) @declarator body: (_)) @class
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(namespace_definition name: (_) @name) @namespace

(lambda_expression) @closure
[(for_range_loop) (catch_clause)] @block
(optional_parameter_declaration declarator: (_) @local)
(for_range_loop declarator: (_) @local)
(structured_binding_declarator) @local
[(using_declaration) (namespace_alias_definition)] @import
(raw_string_literal) @prose
