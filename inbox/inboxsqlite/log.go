package inboxsqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// SQLite commits to its write-ahead log, the -wal file. If that, its -shm index or the
// database is deleted or replaced, SQLite goes on committing to the file that it has
// open, and a restart finds none of it. The checks here keep such commits from being
// acknowledged.

// startingTime is well over how long a connection has the database open before its log.
const startingTime = 3 * time.Second

// refuseSecondLog keeps SQLite from starting a log while a deleted one is in use. Each
// would overwrite the other's events.
func refuseSecondLog(ctx context.Context, path string) error {
	for began := time.Now(); isHeldWithoutLog(path); {
		if time.Since(began) > startingTime {
			return errors.New("its -wal or -shm file was deleted while in use: close or restart what has it open first")
		}
		select {
		case <-time.After(10 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// openFiles are the files that SQLite has open, by path.
type openFiles map[string]fs.FileInfo

func noteFiles(path string) (openFiles, error) {
	files := openFiles{}
	for _, name := range []string{path, path + walSuffix, path + shmSuffix} {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		os.SameFile(info, info) // Windows reads a file's identity at the first comparison
		files[name] = info
	}
	return files, nil
}

// inPlace returns an error if what was just committed would not be found after a restart.
func (d *database) inPlace(ctx context.Context) error {
	for name, opened := range d.files {
		now, err := os.Stat(name)
		if err != nil {
			if isMissing(d.path + walSuffix) { // save what it holds, in case the process is killed
				_, saveErr := d.pool.ExecContext(ctx, "PRAGMA wal_checkpoint(FULL)")
				err = errors.Join(err, saveErr)
			}
			return fmt.Errorf("a file of the inbox is gone: put it back, or open the inbox again: %w", err)
		}
		if !os.SameFile(now, opened) {
			return fmt.Errorf("%s was replaced while in use: open the inbox again", name)
		}
	}
	if d.files != nil && wasEmptied(d.path+walSuffix) {
		return fmt.Errorf("%s was emptied while in use: restore the inbox from a backup", d.path+walSuffix)
	}
	return nil
}

// wasEmptied reports whether SQLite has written past the end of a log that was cut short,
// which leaves zeros where its header was. The log has no locks for Close to drop.
func wasEmptied(log string) bool {
	file, err := os.Open(log)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }() // it was only read
	var magic [4]byte
	n, _ := file.Read(magic[:]) // a log that SQLite itself emptied has no bytes
	return n == len(magic) && magic == [4]byte{}
}
