package scalar

import (
	"maps"
	"slices"
	"testing"

	"github.com/lookbackdb/lookback/sql/fn"
)

func TestEveryOverloadHasOneKernel(t *testing.T) {
	keys := fn.Overloads()
	for i, key := range keys {
		if i > 0 && key == keys[i-1] {
			t.Errorf("%s is declared twice", key)
		}
		if (kernels[key] == nil) == (setKernels[key] == nil) {
			t.Errorf("%s needs either a kernel or a set kernel", key)
		}
	}
}

func TestEveryKernelHasAnOverload(t *testing.T) {
	keys := fn.Overloads()
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(kernels)), maps.Keys(setKernels)) {
		if !slices.Contains(keys, key) {
			t.Errorf("%s has a kernel but is not declared", key)
		}
	}
}
