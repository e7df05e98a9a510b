package archive_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/lookbackdb/lookback/storage/archive"
)

func sampleFrames() (frames [][]byte) {
	var e archive.Encoder
	for _, kind := range []archive.Kind{archive.Head, archive.Run, archive.Blob, archive.Blob, archive.Run, archive.Blob} {
		frames = append(frames, e.Append(nil, kind, []byte("name"), []byte("data")))
	}
	return append(frames, e.Append(nil, archive.End))
}

func TestEveryFlipCutAndMoveIsRefused(t *testing.T) {
	frames := sampleFrames()
	whole := slices.Concat(frames...)
	if err := archive.Verify("sample", bytes.NewReader(whole)); err != nil {
		t.Fatal(err)
	}
	var changed [][]byte
	for at := range whole {
		changed = append(changed, whole[:at])
		for bit := range 8 {
			changed = append(changed, slices.Concat(whole[:at], []byte{whole[at] ^ 1<<bit}, whole[at+1:]))
		}
	}
	for i := range frames {
		changed = append(changed, slices.Concat(slices.Concat(frames[:i], frames[i+1:])...), slices.Concat(slices.Concat(frames[:i+1], frames[i:])...))
	}
	for _, data := range changed {
		if archive.Verify("sample", bytes.NewReader(data)) == nil {
			t.Fatalf("%q passed", data)
		}
	}
}

func FuzzBackup(f *testing.F) {
	f.Add(slices.Concat(sampleFrames()...))
	f.Fuzz(func(t *testing.T, data []byte) {
		var e archive.Encoder
		var again []byte
		err := archive.Read("input", bytes.NewReader(data), func(kind archive.Kind, payload []byte) error {
			again = e.Append(again, kind, payload)
			return nil
		})
		if err == nil {
			again = e.Append(again, archive.End)
		}
		if !bytes.HasPrefix(data, again) || err == nil && len(again) != len(data) {
			t.Fatalf("the frames read are %q", again)
		}
	})
}
