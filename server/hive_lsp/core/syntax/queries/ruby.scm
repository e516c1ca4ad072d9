(class name: (_) @name) @class
(module name: (_) @name) @namespace
(method name: (_) @name) @function
(singleton_method name: (_) @name) @method
(alias name: (identifier) @name) @method
(assignment left: [(constant) (scope_resolution)] @name) @constant
(assignment left: (instance_variable) @name) @attribute
(operator_assignment left: (instance_variable) @name) @attribute
(call method: (identifier) @_macro arguments: (argument_list (simple_symbol) @name)
  (#any-of? @_macro "attr_reader" "attr_writer" "attr_accessor")) @field
(call method: (identifier) @_macro arguments: (argument_list . (simple_symbol) @name)
  (#any-of? @_macro "define_method" "alias_method" "scope")) @method
(call method: (identifier) @_macro arguments: (argument_list [(constant) (scope_resolution)] @mixin)
  (#any-of? @_macro "include" "extend" "prepend"))

[(block) (do_block) (lambda)] @block
[(method_parameters) (block_parameters) (lambda_parameters) (exception_variable)] @local
(assignment left: [(identifier) (left_assignment_list)] @local)
(operator_assignment left: (identifier) @local)
(for pattern: (_) @local)
[(comment) (string_content) (heredoc_content) (uninterpreted)] @prose
