//go:build !linux

package inboxsqlite

// Windows does not drop locks when a file is closed. Other systems do, and have only
// database.inPlace to notice what follows.

func holdLocks(string) (unlock func()) { return func() {} }

func isHeldWithoutLog(string) bool { return false }

func isMountedAlone(string) bool { return false }

func closeUnusedLocks() {}
