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
func readable(t *testing.T, pack *blob.Pack, contents blobs, path string) bool {
	all := true
	for name, want := range contents {
		got, err := pack.Get([]byte(name))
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

// check opens a pack anew, and reads every byte.
func check(t *testing.T, dir string, id uint64) error {
	f := open(t, dir, nil)
	defer func() { must(t, f.Close()) }()
	packs, err := f.Claim(id)
	if err != nil {
		return err
	}
	return packs[0].Verify()
}

func TestEveryFlippedBitIsFoundAndNoneChangesABlob(t *testing.T) {
	f := open(t, t.TempDir(), nil)
	pack := small.mustWrite(t, f.newWriter())
	path := f.files(t)[0]
	data, err := os.ReadFile(path)
	must(t, err)
	for bit := range 8 * len(data) {
		overwrite(t, path, bit/8, data[bit/8]^1<<(bit%8))
		readable(t, pack, small, path)
		if err := check(t, f.dir, pack.ID()); err == nil || !strings.Contains(err.Error(), path) {
			t.Fatalf("with bit %d of %d flipped, the check gave %v", bit, 8*len(data), err)
		}
		overwrite(t, path, bit/8, data[bit/8])
	}
	must(t, check(t, f.dir, pack.ID()))
}

func TestAFileZeroedOrCutShortUnderAnOpenStoreIsAnError(t *testing.T) {
	contents := blobs{"small": noise(10), "two blocks": noise(150 << 10)}
	for name, harm := range map[string]func(path string, size, from int){
		"zeroed":    func(path string, size, from int) { overwrite(t, path, from, make([]byte, size-from)...) },
		"cut short": func(path string, _, from int) { must(t, os.Truncate(path, int64(from))) },
	} {
		f := open(t, t.TempDir(), nil)
		pack := contents.mustWrite(t, f.newWriter())
		path, size := f.files(t)[0], int(pack.Size())
		const directoryBytes = 32
		for lost := directoryBytes; lost < size; lost += 1 + lost/16 {
			if harm(path, size, size-lost); readable(t, pack, contents, path) || pack.Verify() == nil {
				t.Fatalf("%s by %d bytes, it passes for sound", name, lost)
			}
		}
	}
}

func TestAnotherPacksFileDoesNotPass(t *testing.T) {
	f, other := open(t, t.TempDir(), nil), open(t, t.TempDir(), nil)
	pack := small.mustWrite(t, f.newWriter())
	blobs{"a": []byte("OF A"), "bb": []byte("OF BB"), "bc": []byte("OF BC")}.mustWrite(t, other.newWriter())
	data, err := os.ReadFile(other.files(t)[0])
	must(t, err)
	path := f.files(t)[0]
	if overwrite(t, path, 0, data...); readable(t, pack, small, path) || check(t, f.dir, pack.ID()) == nil {
		t.Error("it passes for sound")
	}
}
