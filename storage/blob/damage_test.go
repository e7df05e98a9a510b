package blob_test

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/storage/blob"
)

var small = blobs{"a": []byte("of a"), "bb": []byte("of bb"), "bc": []byte("of bc")}

// readable requires each blob to be right, or an error that names the file.
func readable(t *testing.T, bundle *blob.Bundle, contents blobs, path string) bool {
	all := true
	for name, want := range contents {
		got, err := bundle.Get(0, []byte(name))
		if err == nil && !bytes.Equal(got, want) || err != nil && !strings.Contains(err.Error(), path) {
			t.Fatalf("blob %s is %.40q, %v", name, got, err)
		}
		all = all && err == nil
	}
	return all
}

func overwrite(t *testing.T, path string, offset int, data ...byte) {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	must(t, err)
	_, err = file.WriteAt(data, int64(offset))
	must(t, errors.Join(err, file.Close()))
}

// check opens a bundle anew, and reads every byte.
func check(t *testing.T, dir string, id uint64) error {
	f := open(t, dir, nil)
	defer func() { must(t, f.Close()) }()
	bundle, err := f.Claim(id)
	if err != nil {
		return err
	}
	return bundle.Verify()
}

func TestEveryFlippedBitIsFoundAndNoneChangesABlob(t *testing.T) {
	f := open(t, t.TempDir(), nil)
	bundle := f.create()
	small.addTo(t, bundle)
	path := f.files(t)[0]
	data, err := os.ReadFile(path)
	must(t, err)
	for bit := range 8 * len(data) {
		overwrite(t, path, bit/8, data[bit/8]^1<<(bit%8))
		readable(t, bundle, small, path)
		if err := check(t, f.dir, bundle.ID()); err == nil || !strings.Contains(err.Error(), path) {
			t.Fatalf("with bit %d of %d flipped, the check gave %v", bit, 8*len(data), err)
		}
		overwrite(t, path, bit/8, data[bit/8])
	}
	must(t, check(t, f.dir, bundle.ID()))
}

func TestAFileZeroedOrCutShortUnderAnOpenStoreIsAnError(t *testing.T) {
	contents := blobs{"small": noise(10), "two blocks": noise(150 << 10)}
	for name, harm := range map[string]func(path string, size, from int){
		"zeroed":    func(path string, size, from int) { overwrite(t, path, from, make([]byte, size-from)...) },
		"cut short": func(path string, _, from int) { must(t, os.Truncate(path, int64(from))) },
	} {
		f := open(t, t.TempDir(), nil)
		bundle := f.create()
		contents.addTo(t, bundle)
		path, size := f.files(t)[0], int(bundle.Size())
		const directoryBytes = 32
		for lost := directoryBytes; lost < size; lost += 1 + lost/16 {
			if harm(path, size, size-lost); readable(t, bundle, contents, path) || bundle.Verify() == nil {
				t.Fatalf("%s by %d bytes, it passes for sound", name, lost)
			}
		}
	}
}

func TestAnotherBundlesFileDoesNotPass(t *testing.T) {
	f, other := open(t, t.TempDir(), nil), open(t, t.TempDir(), nil)
	bundle := f.create()
	small.addTo(t, bundle)
	blobs{"a": []byte("OF A"), "bb": []byte("OF BB"), "bc": []byte("OF BC")}.addTo(t, other.create())
	data, err := os.ReadFile(other.files(t)[0])
	must(t, err)
	path := f.files(t)[0]
	if overwrite(t, path, 0, data...); readable(t, bundle, small, path) || check(t, f.dir, bundle.ID()) == nil {
		t.Error("it passes for sound")
	}
}
