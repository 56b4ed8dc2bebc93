package wholefile

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	draftPrefix, draftSuffix = ".bbsign-", ".part"
	// abandonedAfter is how long a draft can go unwritten before it must be the leftover
	// of a killed process.
	abandonedAfter = time.Hour
)

// sweep removes abandoned drafts. It only frees space, so it does what it can.
func sweep(folder string) {
	if !dueForSweep(folder) {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), draftPrefix) || !strings.HasSuffix(entry.Name(), draftSuffix) {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(filepath.Join(folder, entry.Name()))
		}
	}
}

var swept struct {
	sync.Mutex
	since   time.Time
	folders map[string]bool
}

// dueForSweep is true about once an hour for each folder, since a folder may be large.
func dueForSweep(folder string) bool {
	swept.Lock()
	defer swept.Unlock()
	if time.Since(swept.since).Abs() > abandonedAfter {
		swept.since, swept.folders = time.Now(), map[string]bool{}
	}
	due := !swept.folders[folder]
	swept.folders[folder] = true
	return due
}
