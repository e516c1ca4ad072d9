(namespace_definition name: (_) @name body: (_)) @namespace
(namespace_definition name: (_) @name !body) @package
(function_definition name: (_) @name) @function
(method_declaration name: (_) @name) @method
(class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(trait_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(enum_case name: (_) @name) @constant
(const_declaration (const_element . (name) @name)) @constant
(function_call_expression function: (name) @_define
  arguments: (arguments . (argument [(string (string_content) @name) (encapsed_string (string_content) @name)]))
  (#eq? @_define "define")) @constant
(property_declaration (property_element name: (variable_name (name) @name))) @field
(property_promotion_parameter name: (variable_name (name) @name)) @attribute
(assignment_expression left: (member_access_expression object: (variable_name) @_this name: (name) @name)
  (#eq? @_this "$this")) @attribute
(use_declaration [(name) (qualified_name)] @mixin)

[(anonymous_function) (arrow_function)] @closure
(simple_parameter name: (_) @local)
(property_promotion_parameter name: (_) @local)
(assignment_expression left: (variable_name) @local)
(argument name: (_) @label)
(namespace_use_declaration) @import
[(comment) (string_content) (nowdoc_string) (text)] @prose
