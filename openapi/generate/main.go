// Command generate writes every file that comes from the contract, after refusing a
// contract that the templates cannot express. Run it in the openapi folder.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/oapi-codegen/oapi-codegen/v2/pkg/codegen"
)

const contractFile = "bb-sign.yaml"

// An output is one generated Go file.
type output struct {
	path, pkg string
	generate  codegen.GenerateOptions
	templates map[string]string // ours, by the name of the stock template that each replaces
	exclude   []string          // operation ids
}

// handwritten are the operations that stream a file.
var handwritten = []string{"uploadDocument", "uploadEnvelopeDocument", "verifyDocumentFile"}

var (
	models  = codegen.GenerateOptions{Models: true}
	outputs = []output{
		{"events/payloads.gen.go", "events", models, map[string]string{"typedef": "structs", "constants": "enums"}, nil},
		{"events/decoders.gen.go", "events", models, map[string]string{"typedef": "decoders"}, nil},
		{"events/events.gen.go", "events", models, map[string]string{"typedef": "events"}, nil},
		{"webhooks/callbacks.gen.go", "webhooks", models, map[string]string{"typedef": "callbacks"}, nil},
		{"client/models.gen.go", "client", models, map[string]string{"typedef": "structs", "constants": "enums"}, nil},
		{"client/decoders.gen.go", "client", models, map[string]string{"typedef": "decoders"}, nil},
		{"client/redact.gen.go", "client", models, map[string]string{"typedef": "redact"}, nil},
		{"client/operations.gen.go", "client", codegen.GenerateOptions{Client: true}, map[string]string{"client": "operations"}, handwritten},
		{"bbsigntest/internal/wire/contract.gen.go", "wire", codegen.GenerateOptions{Models: true, StdHTTPServer: true}, map[string]string{
			"typedef": "emulator/structs", "constants": "emulator/enums",
			"server-interface": "emulator/operations", "server-handler": "emulator/routes",
		}, nil},
	}
)

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	contract, err := openapi3.NewLoader().LoadFromFile(contractFile)
	if err != nil {
		return err
	}
	if err := check(contract); err != nil {
		return fmt.Errorf("the templates cannot express %s:\n%w", contractFile, err)
	}
	compact, err := contract.MarshalJSON()
	if err != nil {
		return err
	}
	errs := []error{os.WriteFile("../internal/contract/contract.gen.json", compact, 0o644)}
	for _, o := range outputs {
		if err := o.write(); err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", o.path, err))
		}
	}
	return errors.Join(errs...)
}

func (o output) write() error {
	contract, err := openapi3.NewLoader().LoadFromFile(contractFile) // afresh, since generating edits it
	if err != nil {
		return err
	}
	templates := map[string]string{"imports.tmpl": "templates/imports.tmpl"}
	for _, unwanted := range []string{"constants", "param-types", "request-bodies", "client-with-responses", "server-middleware"} {
		templates[unwanted+".tmpl"] = "templates/nothing.tmpl"
	}
	for stock, ours := range o.templates {
		templates[stock+".tmpl"] = "templates/" + ours + ".tmpl"
	}
	code, err := codegen.Generate(contract, codegen.Configuration{
		PackageName: o.pkg,
		Generate:    o.generate,
		Compatibility: codegen.CompatibilityOptions{
			AlwaysPrefixEnumValues:                          true,
			PreserveOriginalOperationIdCasingInEmbeddedSpec: true,
		},
		OutputOptions: codegen.OutputOptions{
			SkipPrune:                 true,
			NameNormalizer:            string(codegen.NameNormalizerFunctionToCamelCaseWithInitialisms),
			AdditionalInitialisms:     []string{"OTP", "SHA256"},
			PreferSkipOptionalPointer: true,
			TypeMapping:               &codegen.TypeMapping{String: codegen.FormatMapping{Formats: map[string]codegen.SimpleTypeSpec{"uuid": {Type: "string"}}}},
			ExcludeOperationIDs:       o.exclude,
			UserTemplates:             templates,
		},
	})
	if err != nil {
		return err
	}
	return os.WriteFile("../"+o.path, []byte(code), 0o644)
}
