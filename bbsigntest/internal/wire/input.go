package wire

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
)

const (
	maxFileBytes = 50 << 20
	maxJSONBytes = 8 << 20
)

// A File is the content of an upload. One that came as a raw body has no name.
type File struct {
	Name    string
	Content []byte
}

// An input is a request that is being read, and the first fault found in it.
type input struct {
	*http.Request
	err error
}

func (in *input) fail(refusal *Refusal) {
	if in.err == nil {
		in.err = refusal
	}
}

func path[T any](in *input, name string, parse func(string) (T, error)) T {
	return parameter(in, name, in.PathValue(name), parse)
}

func query[T any](in *input, name string, required bool, parse func(string) (T, error)) (value T) {
	if text := in.URL.Query().Get(name); text != "" {
		return parameter(in, name, text, parse)
	}
	if required {
		in.fail(Invalid("parameter %s is required", name))
	}
	return value
}

func parameter[T any](in *input, name, text string, parse func(string) (T, error)) T {
	value, err := parse(text)
	if err != nil {
		in.fail(Invalid("parameter %s is malformed: %v", name, err))
	}
	return value
}

func parseText[T ~string](text string) (T, error) { return T(text), nil }

func parseTime(text string) (time.Time, error) { return time.Parse(time.RFC3339, text) }

func parseID(text string) (string, error) {
	id, err := uuid.Parse(text)
	return id.String(), err
}

func parseInt32(text string) (int32, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	return int32(n), err
}

func jsonBody[T any](in *input, required bool) (model T) {
	body := in.read(in.Body, maxJSONBytes)
	if len(body) == 0 && !required {
		return model
	}
	in.expectType("application/json")
	if err := json.Unmarshal(body, &model); err != nil {
		in.fail(Invalid("the body is not valid JSON for this operation: %v", err))
	}
	return model
}

func fileBody(in *input) File {
	in.expectType("application/octet-stream", "application/pdf")
	return File{Content: in.read(in.Body, maxFileBytes)}
}

func filePart(in *input) File {
	parts, err := in.MultipartReader()
	if err != nil {
		in.fail(Invalid("the body must be multipart/form-data"))
		return File{}
	}
	part, err := parts.NextPart()
	if err != nil || part.FormName() != "file" {
		in.fail(Invalid("the body must have one part, named file"))
		return File{}
	}
	// Part.FileName would drop directories, and so hide a hostile name from the code under test.
	_, disposition, _ := mime.ParseMediaType(part.Header.Get("Content-Disposition"))
	file := File{disposition["filename"], in.read(part, maxFileBytes)}
	if in.err == nil {
		if _, err := parts.NextPart(); !errors.Is(err, io.EOF) {
			in.fail(Invalid("the body must end after the part named file"))
		}
	}
	return file
}

func (in *input) expectType(accepted ...string) {
	if got, _, _ := mime.ParseMediaType(in.Header.Get("Content-Type")); !slices.Contains(accepted, got) {
		in.fail(Invalid("Content-Type must be one of %v", accepted))
	}
}

func (in *input) read(r io.Reader, limit int64) []byte {
	content, err := io.ReadAll(io.LimitReader(r, limit+1))
	switch {
	case err != nil:
		in.fail(Invalid("the body ended early"))
	case int64(len(content)) > limit:
		in.fail(Refuse(http.StatusRequestEntityTooLarge, ErrorCodePayloadTooLarge, "the limit is %d MiB", limit>>20))
	}
	return content
}
