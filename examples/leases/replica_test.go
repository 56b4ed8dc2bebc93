package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// asService, in the environment, makes the test binary be the service.
const asService = "LEASES_TEST_AS_SERVICE"

func TestMain(m *testing.M) {
	if os.Getenv(asService) != "" {
		main()
		return
	}
	m.Run()
}

// A replica is the service in a process of its own.
type replica struct {
	t   *testing.T
	cmd *exec.Cmd
	log string
}

func startReplica(t *testing.T, env ...string) *replica {
	r := &replica{t, exec.Command(os.Args[0]), filepath.Join(t.TempDir(), "log")}
	log, err := os.Create(r.log)
	require.NoError(t, err)
	r.cmd.Stdout, r.cmd.Stderr = log, log
	r.cmd.Env = slices.Concat(os.Environ(), []string{
		asService + "=1", "ADDR=127.0.0.1:0", "AGENCIES=", "DATABASE_URL=", "BUCKET_URL=", "DATA_DIR=", "METRICS_ADDR=", "TMPDIR=" + t.TempDir(),
	}, env)
	require.NoError(t, r.cmd.Start())
	require.NoError(t, log.Close())
	t.Cleanup(r.kill)
	return r
}

// kill fails the test if the replica had ended by itself.
func (r *replica) kill() {
	if r.cmd.ProcessState != nil {
		return
	}
	_ = r.cmd.Process.Kill()
	_ = r.cmd.Wait()
	if runtime.GOOS != "windows" { // where a kill is an exit too
		assert.False(r.t, r.cmd.ProcessState.Exited(), "the replica ended by itself")
	}
	assert.NotContains(r.t, r.output(), "panic")
	if out := r.output(); r.t.Failed() {
		r.t.Log("The end of a replica's log:\n", out[max(0, len(out)-8000):])
	}
}

func agenciesSetting(t *testing.T, agencies map[string]account) string {
	file := filepath.Join(t.TempDir(), "agencies.json")
	text, err := json.Marshal(agencies)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, text, 0o600))
	return "AGENCIES=" + file
}

func (r *replica) output() string {
	text, _ := os.ReadFile(r.log)
	return string(text)
}

// await waits for a pattern in the output, and returns its group.
func (r *replica) await(pattern string) string {
	r.t.Helper()
	re := regexp.MustCompile(pattern)
	require.EventuallyWithT(r.t, func(t *assert.CollectT) { assert.Regexp(t, re, r.output()) }, 2*time.Minute, 10*time.Millisecond)
	return re.FindStringSubmatch(r.output())[1]
}

func (r *replica) url() string { return "http://" + r.await(`listening address=(\S+)`) }

// A desk calls the service as one agency does.
type desk struct{ url, agency, key string }

// call returns the body of an answer of 200, and any other status as an error.
func (d desk) call(ctx context.Context, method, path, contentType string, body io.Reader) ([]byte, error) {
	req, err := http.NewRequestWithContext(ctx, method, d.url+"/"+d.agency+"/leases/"+path, body)
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{"Authorization": {"Bearer " + d.key}, "Content-Type": {contentType}}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", resp.Status, strings.TrimSpace(string(answer)))
	}
	return answer, err
}

func (d desk) put(ctx context.Context, name string, l lease) (progress, error) {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	for field, value := range map[string]string{"title": l.Title, "name": l.Name, "email": l.Email} {
		_ = form.WriteField(field, value)
	}
	file, _ := form.CreateFormFile("pdf", "lease.pdf")
	_, _ = file.Write(l.PDF)
	_ = form.Close()
	return asProgress(d.call(ctx, http.MethodPut, name, form.FormDataContentType(), &body))
}

func (d desk) progress(ctx context.Context, name string) (progress, error) {
	return asProgress(d.call(ctx, http.MethodGet, name, "", nil))
}

func (d desk) pdf(ctx context.Context, name string) ([]byte, error) {
	return d.call(ctx, http.MethodGet, name+"/signed.pdf", "", nil)
}

func asProgress(answer []byte, err error) (p progress, _ error) {
	if err == nil {
		err = json.Unmarshal(answer, &p)
	}
	return p, err
}
