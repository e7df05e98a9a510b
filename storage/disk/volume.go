package disk

import (
	"errors"
	"io/fs"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
)

// Op is the moment at which a [Fault] is asked.
type Op string

const (
	// Write comes before a change is made. An error prevents the change.
	Write Op = "write"
	// Sync comes after. An error leaves the change made, but not known to be durable.
	Sync Op = "sync"
)

// Fault lets a test fail any change to a store's files. It is called from any goroutine.
type Fault func(op Op, path string) error

// Volume is the disk under one open store. Every durable change goes through it.
//
// After a failed sync the kernel may have dropped the dirty pages and marked them clean, so a later
// sync that succeeds proves nothing. The first failure therefore stops all changes until a restart.
type Volume struct {
	dir     string
	fault   Fault
	stopped atomic.Pointer[types.Error]
	// promised is room that work under way will need. short is whether there was less than ForData when last measured.
	promised atomic.Int64
	short    atomic.Bool
}

// NewVolume returns the disk that holds a folder. The fault is nil outside tests.
func NewVolume(dir string, fault Fault) *Volume { return &Volume{dir: dir, fault: fault} }

// Stopped returns the error that stopped changes, or nil.
func (v *Volume) Stopped() error {
	if cause := v.stopped.Load(); cause != nil {
		return new(*cause) // a statement may add to its error
	}
	return nil
}

// Write runs a change that has no sync, to a file that is thrown away if it fails.
func (v *Volume) Write(doing, path string, change func() error) error {
	if err := v.Stopped(); err != nil {
		return err
	}
	return Failure(doing, v.write(path, change))
}

// Change runs a change that ends with a sync, and that can be made again if it fails before that.
func (v *Volume) Change(doing, path string, change func() error) error {
	if err := v.Stopped(); err != nil {
		return err
	}
	err := v.run(path, change)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Op == string(Sync) {
		return v.Stop(doing, err)
	}
	return Failure(doing, err)
}

// Append is Change for a file that is read up to its first damage, so that nothing may follow a failure.
func (v *Volume) Append(doing, path string, change func() error) error {
	if err := v.Stopped(); err != nil {
		return err
	}
	if err := v.run(path, change); err != nil {
		return v.Stop(doing, err)
	}
	return nil
}

func (v *Volume) write(path string, change func() error) error {
	if err := v.inject(Write, path); err != nil {
		return err
	}
	return change()
}

func (v *Volume) run(path string, change func() error) error {
	if err := v.write(path, change); err != nil {
		return err
	}
	return v.inject(Sync, path)
}

func (v *Volume) inject(op Op, path string) error {
	if v.fault != nil {
		if err := v.fault(op, path); err != nil {
			return &fs.PathError{Op: string(op), Path: path, Err: err}
		}
	}
	return nil
}

// Stop refuses all later changes. It never gives the code of a full disk, which tells a client that nothing was committed.
func (v *Volume) Stop(doing string, cause error) error {
	v.stopped.CompareAndSwap(nil, types.Errorf(types.IOError, "writes are stopped: could not %s: %v", doing, cause).
		WithDetail("A commit that was under way may or may not be there after a restart. All earlier ones will be.").
		WithHint("Check the disk, then restart the server."))
	return v.Stopped()
}
