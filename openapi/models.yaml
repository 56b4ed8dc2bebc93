package: client
output: ../client/models.gen.go
generate:
  models: true
compatibility:
  always-prefix-enum-values: true
output-options:
  skip-prune: true
  name-normalizer: ToCamelCaseWithInitialisms
  additional-initialisms: [OTP, SHA256]
  prefer-skip-optional-pointer: true
  type-mapping:
    string:
      formats:
        uuid: {type: string}
  user-templates:
    imports.tmpl: templates/imports.tmpl
    typedef.tmpl: templates/structs.tmpl
    constants.tmpl: templates/enums.tmpl
    param-types.tmpl: templates/nothing.tmpl
    request-bodies.tmpl: templates/nothing.tmpl
