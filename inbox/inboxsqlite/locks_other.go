//go:build !linux

package inboxsqlite

// Windows does not drop locks when a file is closed. Other systems do, and have only
// openFiles.inPlace to notice what follows.

func holdLocks(string) (unlock func()) { return func() {} }

func logIsLost(string) bool { return false }

func closeUnusedLocks() {}
