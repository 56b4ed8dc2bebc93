package seal_test

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log"
	"os"

	"github.com/binary-bridges-co/bb-sign-go/seal"
)

func ExampleVerify() {
	text, err := os.ReadFile("testdata/root.pem")
	if err != nil {
		log.Fatal(err)
	}
	block, _ := pem.Decode(text)
	trusted, err := x509.ParseCertificate(block.Bytes)
	if err != nil {
		log.Fatal(err)
	}

	for _, name := range []string{"chain.pdf", "altered.pdf"} {
		pdf, err := os.ReadFile("testdata/" + name)
		if err != nil {
			log.Fatal(err)
		}
		if s, err := seal.Verify(bytes.NewReader(pdf), int64(len(pdf)), trusted); err != nil {
			fmt.Println(name, "fails:", err)
		} else {
			fmt.Println(name, "was sealed on", s.SealedAt.Format("2 January 2006"))
		}
	}
	// Output:
	// chain.pdf was sealed on 4 January 2027
	// altered.pdf fails: seal: the seal is broken: the file differs from what was sealed
}
