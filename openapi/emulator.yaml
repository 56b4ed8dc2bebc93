package: wire
output: ../bbsigntest/internal/wire/contract.gen.go
generate:
  models: true
  std-http-server: true
compatibility:
  always-prefix-enum-values: true
  preserve-original-operation-id-casing-in-embedded-spec: true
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
    typedef.tmpl: templates/emulator/structs.tmpl
    constants.tmpl: templates/emulator/enums.tmpl
    server-interface.tmpl: templates/emulator/operations.tmpl
    server-handler.tmpl: templates/emulator/routes.tmpl
    server-middleware.tmpl: templates/nothing.tmpl
    param-types.tmpl: templates/nothing.tmpl
    request-bodies.tmpl: templates/nothing.tmpl
