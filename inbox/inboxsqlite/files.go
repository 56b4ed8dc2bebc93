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
	shmSuffix  = "-shm"
	lockSuffix = "-lock"
	ownerOnly  = 0o600
)

// findFile returns the real, absolute path of a database that exists.
func findFile(path string) (string, error) {
	switch {
	case path == "":
		return "", errors.New("the path is empty")
	case path == ":memory:", strings.HasPrefix(path, "file:"):
		return "", fmt.Errorf("%q is not a plain file name: an inbox must be a file on disk", path)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is a folder or a device, not a file", path)
	}
	if isMountedAlone(path) {
		return "", fmt.Errorf("%s is mounted by itself, so the -wal file beside it would be lost with its container, and events too: mount its folder", path)
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// prepareFiles is findFile for a database that may be new. It closes the inbox's files to
// other users. SQLite gives the files that it adds later the mode of the database.
func prepareFiles(path string) (string, error) {
	found, err := findFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err := create(path, ownerOnly); errors.Is(err, fs.ErrNotExist) {
			return "", fmt.Errorf("the folder %s does not exist: create or mount it first: %w", filepath.Dir(path), fs.ErrNotExist)
		} else if err != nil {
			return "", err
		}
		found, err = findFile(path)
	}
	if err != nil {
		return "", err
	}
	for _, suffix := range []string{"", walSuffix, shmSuffix, lockSuffix} {
		switch err := makePrivate(found + suffix); {
		case errors.Is(err, fs.ErrPermission): // another user owns it, and has chosen who may use it
			return found, nil
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return "", err
		}
	}
	return found, nil
}

// Closing a file drops every lock that the process has on it, SQLite's included. So
// create opens only a file that is missing, and no other inbox gets to it meanwhile.
var creating sync.Mutex

func create(path string, mode fs.FileMode) error {
	creating.Lock()
	defer creating.Unlock()
	if !isMissing(path) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, mode)
	if err != nil {
		return err
	}
	_ = file.Chmod(mode) // undoes the umask, where the file system has modes
	return file.Close()
}

func makePrivate(path string) error {
	info, err := os.Stat(path)
	if err != nil || info.Mode().Perm()&^ownerOnly == 0 || runtime.GOOS == "windows" {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()&ownerOnly)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
