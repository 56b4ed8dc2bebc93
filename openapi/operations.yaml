package: client
output: ../client/operations.gen.go
generate:
  client: true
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
  exclude-operation-ids: [uploadDocument, uploadEnvelopeDocument, verifyDocumentFile] # they stream, so they are handwritten
  user-templates:
    imports.tmpl: templates/imports.tmpl
    client.tmpl: templates/operations.tmpl
    client-with-responses.tmpl: templates/nothing.tmpl
