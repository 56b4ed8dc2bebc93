package archive_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/binary-bridges-co/bb-sign-go/archive"
	"github.com/binary-bridges-co/bb-sign-go/bbsigntest"
	"github.com/binary-bridges-co/bb-sign-go/client"
)

// Sync stores an envelope whose events never arrived, and tells the application.
func Example() {
	ctx := context.Background()
	srv := bbsigntest.NewServer()
	defer srv.Close()
	id := must(srv.Seed(bbsigntest.Sample{Title: "Lease"}))
	if err := srv.SignAll(id); err != nil {
		panic(err)
	}
	dir := must(os.MkdirTemp("", "signed"))
	defer func() { _ = os.RemoveAll(dir) }()

	signed := archive.New(srv.Client(), archive.Dir(dir), archive.WithOnClosed(func(_ context.Context, e *client.Envelope) error {
		fmt.Println(e.Title, "is", e.Status)
		return nil
	}))
	report := must(signed.Sync(ctx))
	fmt.Println("fetched", report.Files, "files; problems:", report.Err())

	for _, file := range must(signed.Manifest(ctx, id)).Files {
		fmt.Println(file.Name)
	}
	fmt.Println("intact:", must(signed.Check(ctx)).Files)
	// Output:
	// Lease is COMPLETED
	// fetched 3 files; problems: <nil>
	// contract.pdf
	// evidence-certificate.pdf
	// audit-trail.json
	// intact: 3
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
