(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(type_alias_statement left: (type [(identifier) @name (generic_type (identifier) @name)])) @type
(assignment left: [(identifier) @name (pattern_list (identifier) @name) (tuple_pattern (identifier) @name)]) @variable
(assignment left: (attribute object: (identifier) @_self attribute: (_) @name) (#eq? @_self "self")) @attribute

[(lambda) (list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @closure
[(parameters) (lambda_parameters) (as_pattern_target)] @local
(for_statement left: (_) @local)
(for_in_clause left: (_) @local)
(named_expression name: (_) @local)
(case_pattern (dotted_name . (identifier) @local .))
(global_statement (identifier) @global)
(keyword_argument name: (_) @label)
[(import_statement) (import_from_statement)] @import
[(comment) (string_content)] @prose
