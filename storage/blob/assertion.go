package blob

import (
	"bytes"
	"io"
	"log"
	"runtime/debug"
)

// assertionTrap is the output of the standard logger. Badger meets a damaged index with log.Fatalf, which
// writes and then ends the process. Beneath guarded the write panics instead, and so fails only that read.
type assertionTrap struct{ io.Writer }

// trapAssertions must follow any slog.SetDefault, which replaces that output.
func trapAssertions() {
	if _, trapped := log.Writer().(assertionTrap); !trapped {
		log.SetOutput(assertionTrap{log.Writer()})
	}
}

func (t assertionTrap) Write(line []byte) (int, error) {
	if stack := debug.Stack(); bytes.Contains(stack, []byte("\nlog.Fatal")) && bytes.Contains(stack, []byte("/blob.guarded(")) {
		panic(errUnreadable)
	}
	return t.Writer.Write(line)
}
