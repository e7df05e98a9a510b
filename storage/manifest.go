package storage

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/lookbackdb/lookback/storage/codec"
	"github.com/lookbackdb/lookback/storage/commitlog"
	"github.com/lookbackdb/lookback/storage/disk"
)

const (
	manifestName = "MANIFEST"
	// manifestTitle is the file's first line, which says in plain text whose folder this is.
	manifestTitle = "Lookback store, format %d\n"
	formatVersion = 1
)

// manifest is the state of the store at the last checkpoint.
type manifest struct {
	recordHeader
	// segment is the first of the log that is still needed, or 0 while a new store has no log.
	segment uint64
	schema  []byte
	// runs keeps alive the packs that the file names.
	runs []*run
}

// manifestEntries lists the checkpointed runs of the current snapshot.
func (s *Store) manifestEntries() (entries []byte, listed []*run) {
	s.editing.Lock()
	defer s.editing.Unlock()
	for _, line := range s.Latest().timelines {
		for _, r := range choose(line.runs, func(r *run) bool { return r.checkpointed }) {
			entries = appendManifestEntry(entries, line.id, r)
			listed = append(listed, r)
		}
	}
	return entries, listed
}

// writeManifest is called with manifestLock held.
func (s *Store) writeManifest() error {
	m := &s.manifest
	entries, listed := s.manifestEntries()
	path := filepath.Join(s.dir, manifestName)
	if err := s.volume.Change("write the manifest", path, func() error { return disk.ReplaceFile(path, m.encode(entries)) }); err != nil {
		// Either version may be the one on disk.
		m.runs = append(m.runs, choose(listed, func(r *run) bool { return !slices.Contains(m.runs, r) })...)
		return err
	}
	for _, r := range m.runs {
		if !slices.Contains(listed, r) {
			r.pack.Retire()
		}
	}
	m.runs = listed
	return nil
}

// unlistDead writes the manifest if it may list runs that are gone: since a drop, or since it last could not be written.
// That takes less room than a checkpoint, and the log has the drop.
func (s *Store) unlistDead() error {
	s.manifestLock.Lock()
	defer s.manifestLock.Unlock()
	if _, listed := s.manifestEntries(); len(s.manifest.runs) <= len(listed) {
		return nil
	}
	defer s.retired()
	return s.writeManifest()
}

// readManifest loads s.manifest and returns the runs that it lists. In an empty folder it starts a store.
func (s *Store) readManifest() (references []runReference, err error) {
	path := filepath.Join(s.dir, manifestName)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.create()
	} else if err != nil {
		return nil, disk.Failure("read the manifest", err)
	}
	return s.manifest.decode(path, data)
}

// encode returns the file, given the entry of each run.
func (m *manifest) encode(runs []byte) []byte {
	data := m.append(fmt.Appendf(nil, manifestTitle, formatVersion))
	data = append(codec.AppendBytes(binary.AppendUvarint(data, m.segment), m.schema), runs...)
	return binary.LittleEndian.AppendUint32(data, disk.Checksum(data))
}

func appendManifestEntry(dst []byte, id TimelineID, r *run) []byte {
	return appendRunReference(binary.AppendVarint(dst, r.commit), id, r)
}

func errNewerFormat(path string, version int) error {
	return fmt.Errorf("%s has format %d, and this program reads up to format %d: upgrade Lookback", path, version, formatVersion)
}

func (m *manifest) decode(path string, data []byte) ([]runReference, error) {
	var version int
	if _, err := fmt.Sscanf(string(data), manifestTitle, &version); err == nil && version > formatVersion {
		return nil, errNewerFormat(path, version)
	}
	start, end := bytes.IndexByte(data, '\n')+1, len(data)-4
	if version != formatVersion || end < start || binary.LittleEndian.Uint32(data[end:]) != disk.Checksum(data[:end]) {
		return nil, disk.Corrupt("%s is damaged, or is not Lookback's", path)
	}
	reader := codec.NewReader(data[start:end])
	*m = manifest{recordHeader: readRecordHeader(&reader), segment: reader.Uint(), schema: reader.Bytes()}
	var references []runReference
	for reader.More() {
		references = append(references, readRunReference(&reader, reader.Int()))
	}
	if err := reader.Err(); err != nil {
		return nil, disk.Corrupt("could not read %s: %v", path, err)
	}
	return references, nil
}

// create refuses a folder with files in it: they are someone else's, or a store that lost its manifest.
func (s *Store) create() error {
	switch names, err := contents(s.dir); {
	case err != nil:
		return err
	case slices.Contains(names, restoringName):
		return fmt.Errorf("a restore into %s did not finish: run it again", s.dir)
	case len(names) > 0:
		return fmt.Errorf("%s holds %s but no %s: choose an empty folder or an existing store", s.dir, names[0], manifestName)
	}
	return s.writeManifest()
}

// contents lists, in order, what keeps a folder from counting as empty.
func contents(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if name != manifestName+disk.TemporarySuffix && name != restoringName+disk.TemporarySuffix && name != "lost+found" && name[0] != '.' {
			names = append(names, name)
		}
	}
	return names, disk.Failure("read the data folder", err)
}

// createLog is the second step in making a store. From then on a missing log is damage.
func (s *Store) createLog() error {
	if err := commitlog.Create(s.volume, s.logDir()); err != nil {
		return err
	}
	s.manifest.segment = 1
	return s.writeManifest()
}
