//go:build !linux

package disk

import "os"

// SyncData makes a file's contents durable.
func SyncData(f *os.File) error { return f.Sync() }

// StartWriting leaves it to the system when a file's changes go to the disk.
func StartWriting(*os.File) {}
