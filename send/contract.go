package send

import (
	"io"
	"time"
)

// A Contract is what goes into one envelope. Title, Files and Signers are required,
// and are what a key stands for. A [Sender] does not change it.
type Contract struct {
	Title   string
	Files   []File
	Signers []Signer

	// Sequential has the signers sign one turn after another. It is implied when any
	// signer has a Turn.
	Sequential bool
	// OTP is whether signers must enter a code that they get by e-mail. If it is nil,
	// bb-sign decides.
	OTP *bool
	// Placements say where signatures go. In each file, every signer has one or none does.
	Placements []Placement

	// Expires is when the envelope closes if it is still unsigned. Zero means never.
	Expires time.Time
	// LinkTTL is how long a signer's link works, rounded up to whole hours. The default
	// is until Expires, or [DefaultLinkTTL] if that is zero.
	LinkTTL time.Duration

	// Labels may have only keys that an administrator has created in bb-sign.
	Labels map[string]string
	// Message is kept with the envelope. It does not seem to reach the signers.
	Message string
	// WorkspaceID is one of the ids that [client.Client.ListWorkspaces] gives. If it is
	// empty, bb-sign decides.
	WorkspaceID string
}

// DefaultLinkTTL is how long bb-sign lets a link work unless it is told otherwise.
const DefaultLinkTTL = 72 * time.Hour

// A File is a PDF to be signed.
type File struct {
	// Name is what signers see.
	Name string
	// Content is streamed from its start, wherever it is positioned, and is not closed.
	// Concurrent calls may share it if it is an [io.ReaderAt], as an [os.File] and a
	// [bytes.Reader] are.
	Content io.ReadSeeker
}

// A Signer is a person who is asked to sign.
type Signer struct {
	Name  string
	Email string
	// Turn counts from 1, and is the signer's position by default. Signers with the same
	// turn sign as a group. The text {{signerN}} in a PDF marks where turn N signs.
	Turn int
}

// A Placement is the box where one signer signs in one file.
type Placement struct {
	// File is a file's Name.
	File string
	// Signer is a signer's Email.
	Signer string
	// Page counts from 1.
	Page int
	// X, Y, Width and Height are fractions of the page, from its top left corner.
	X, Y, Width, Height float64
}
