package inboxsqlite

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
)

const (
	walSuffix  = "-wal"
	lockSuffix = "-lock"
	ownerOnly  = 0o600
)

// prepareFiles makes sure that the database and its lock file exist and that no file
// of the inbox is open to others. It returns the database's real, absolute path.
// SQLite gives the files that it adds later the mode of the database.
func prepareFiles(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("the path is empty")
	case path == ":memory:", strings.HasPrefix(path, "file:"):
		return "", fmt.Errorf("%q is not a plain file name: an inbox must be a file on disk", path)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if err := create(path); errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder %s does not exist: create or mount it first: %w", filepath.Dir(path), fs.ErrNotExist)
	} else if err != nil {
		return "", err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", err
	}
	for _, suffix := range []string{"", walSuffix, "-shm", lockSuffix} {
		if err := makePrivate(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
	}
	return path, create(path + lockSuffix)
}

// Closing a file drops every lock that the process has on it, SQLite's included. So
// create opens only a file that is missing, and no other inbox gets to it meanwhile.
var creating sync.Mutex

func create(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, ownerOnly)
	if err != nil {
		return err
	}
	return file.Close()
}

func makePrivate(path string) error {
	switch info, err := os.Stat(path); {
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a folder or a device, not a file", path)
	case info.Mode().Perm()&^ownerOnly == 0, runtime.GOOS == "windows":
		return nil
	default:
		return os.Chmod(path, info.Mode().Perm()&ownerOnly)
	}
}
