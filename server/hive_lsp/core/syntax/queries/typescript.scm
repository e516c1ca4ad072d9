(function_signature name: (_) @name) @function @signature
(abstract_class_declaration name: (_) @name) @class
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(enum_body name: (property_identifier) @name @constant)
(enum_assignment name: (property_identifier) @name) @constant
(internal_module name: (_) @name) @namespace
(module name: (identifier) @name) @namespace
(method_signature name: (property_identifier) @name) @method @signature
(abstract_method_signature name: (property_identifier) @name) @method
(public_field_definition name: [(property_identifier) (private_property_identifier)] @name) @field
(interface_body (property_signature name: (property_identifier) @name) @field)
(type_alias_declaration value: (object_type (property_signature name: (property_identifier) @name) @field))
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name) @attribute

[(function_type) (constructor_type) (call_signature) (construct_signature)] @closure
(type_parameter name: (_) @local)
(property_signature name: (property_identifier) @label)
