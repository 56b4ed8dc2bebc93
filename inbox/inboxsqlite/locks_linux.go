package inboxsqlite

import (
	"io/fs"
	"os"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// SQLite tells other processes that it is using a database with POSIX locks, and those
// all vanish when any code in this process opens and closes the file, as a backup or a
// checksum does. The next process to come and go then takes itself for the last user,
// and deletes the live write-ahead log. So the inbox holds the same read locks a second
// time, as open file description locks, which only their own descriptor can drop.
//
// The ranges are part of SQLite's file format: see sqlite.org/walformat.html.
var inUseRanges = map[string]unix.Flock_t{
	"":        {Start: 1<<30 + 2, Len: 510},
	shmSuffix: {Start: 128, Len: 1},
}

// A lockedFile is shared by all of this process's inboxes and admins on one database.
type lockedFile struct {
	file     *os.File
	info     fs.FileInfo
	database string
	users    int
}

var (
	lockedMu sync.Mutex
	locked   []*lockedFile
)

// holdLocks locks a database that SQLite has open. Where a file system has no such
// locks, there is still database.inPlace.
func holdLocks(database string) (unlock func()) {
	lockedMu.Lock()
	defer lockedMu.Unlock()
	held := map[*lockedFile]unix.Flock_t{}
	for suffix, span := range inUseRanges {
		if f, err := openOnce(database, suffix); err == nil {
			f.users++
			f.set(span, unix.F_RDLCK)
			held[f] = span
		}
	}
	return func() {
		lockedMu.Lock()
		defer lockedMu.Unlock()
		for f, span := range held {
			if f.users--; f.users == 0 {
				f.set(span, unix.F_UNLCK)
			}
		}
	}
}

// isHeldWithoutLog reports whether a connection, of any process, is reading a database
// whose -wal or -shm is missing.
func isHeldWithoutLog(database string) bool {
	if !isMissing(database+walSuffix) && !isMissing(database+shmSuffix) {
		return false
	}
	lockedMu.Lock()
	defer lockedMu.Unlock()
	f, err := openOnce(database, "")
	if err != nil {
		return false
	}
	span := inUseRanges[""]
	span.Type = unix.F_WRLCK
	return f.users > 0 || unix.FcntlFlock(f.file.Fd(), unix.F_OFD_GETLK, &span) == nil && span.Type == unix.F_RDLCK
}

// isMountedAlone reports whether a file is itself a mount, and not in one.
func isMountedAlone(path string) bool {
	var info unix.Statx_t
	return unix.Statx(unix.AT_FDCWD, path, 0, 0, &info) == nil && info.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0
}

func openOnce(database, suffix string) (*lockedFile, error) {
	info, err := os.Stat(database + suffix)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(locked, func(f *lockedFile) bool { return os.SameFile(f.info, info) }); i >= 0 {
		return locked[i], nil
	}
	file, err := os.Open(database + suffix)
	if err != nil {
		return nil, err
	}
	locked = append(locked, &lockedFile{file: file, info: info, database: database})
	return locked[len(locked)-1], nil
}

func (f *lockedFile) set(span unix.Flock_t, kind int16) {
	span.Type = kind
	_ = unix.FcntlFlock(f.file.Fd(), unix.F_OFD_SETLK, &span)
}

// closeUnusedLocks closes the files of databases that have no log, and so no connection.
// Closing them sooner would drop the locks of the application's own connections.
func closeUnusedLocks() {
	lockedMu.Lock()
	defer lockedMu.Unlock()
	locked = slices.DeleteFunc(locked, func(f *lockedFile) bool {
		if f.users > 0 || !isMissing(f.database+walSuffix) {
			return false
		}
		_ = f.file.Close() // it was only read
		return true
	})
}
