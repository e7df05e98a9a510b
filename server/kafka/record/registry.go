package record

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/lookbackdb/lookback/sql/types"
)

// headerBytes is the length of what comes before a value that has a schema: a zero, and the schema's ID.
const headerBytes = 5

// schema rewrites what follows a record's header as JSON. Goroutines may share it.
type schema struct {
	appendJSON func(dst, value []byte) ([]byte, error)
	// fault says why no record can be read with it, if none can.
	fault error
}

// registry keeps the schemas that it has fetched, and the IDs that have none.
type registry struct {
	client *sr.Client
	format string

	mu      sync.Mutex
	schemas map[int]*schema
}

// document is the text of a schema, with the name by which others refer to it.
type document struct{ name, text string }

// rewrite returns a value as JSON, valid until the next call.
func (d *Decoder) rewrite(ctx context.Context, value []byte) ([]byte, error) {
	id, rest, err := new(sr.ConfluentHeader).DecodeID(value)
	if err != nil {
		return nil, errBadRecord("the record does not start with a zero byte and the ID of a schema")
	}
	if len(rest) > types.MaxSchemaRecordBytes {
		return nil, types.Errorf(types.ProgramLimitExceeded, "the record is too long: the limit for %s is %d bytes", d.layout.format, types.MaxSchemaRecordBytes)
	}
	if d.schema == nil || d.schemaID != id {
		if d.schema, err = d.layout.registry.schema(ctx, id); err != nil {
			return nil, err
		}
		d.schemaID = id
	}
	if d.schema.fault != nil {
		return nil, errBadRecord("schema %d: %.500v", id, d.schema.fault)
	}
	if d.rewritten, err = d.schema.appendJSON(d.rewritten[:0], rest); err != nil {
		return nil, errBadRecord("the record does not fit %s schema %d: %.500v", d.layout.format, id, err)
	}
	return d.rewritten, nil
}

// schema fails only if the registry cannot say, since a record must not be rejected for an outage.
func (r *registry) schema(ctx context.Context, id int) (*schema, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.schemas[id]; s != nil {
		return s, nil
	}
	s, err := r.fetch(ctx, id)
	if response, ok := errors.AsType[*sr.ResponseError](err); ok && response.ErrorCode == sr.ErrSchemaNotFound.Code {
		s = &schema{fault: errors.New("the registry does not have it")}
	} else if ok {
		// The body may be that of any web server, so it is not shown.
		return nil, fmt.Errorf("the schema registry answered a request for schema %d with HTTP status %d", id, response.StatusCode)
	} else if err != nil {
		return nil, fmt.Errorf("fetch schema %d from the registry: %w", id, err)
	}
	if r.schemas == nil || len(r.schemas) >= types.MaxSchemas {
		r.schemas = map[int]*schema{}
	}
	r.schemas[id] = s
	return s, nil
}

func (r *registry) fetch(ctx context.Context, id int) (*schema, error) {
	main, err := r.client.SchemaByID(ctx, id)
	if err != nil {
		return nil, err
	}
	kind, compile := sr.TypeAvro, compileAvro
	if r.format == protobufFormat {
		kind, compile = sr.TypeProtobuf, compileProtobuf
	}
	if main.Type != kind {
		return &schema{fault: fmt.Errorf("its type is %s, and the source's format is %s", main.Type, r.format)}, nil
	}
	seen := map[sr.SchemaReference]bool{}
	documents, err := r.appendReferenced(ctx, nil, main, seen)
	if err != nil {
		return nil, err
	} else if len(seen) > types.MaxSchemas {
		return &schema{fault: fmt.Errorf("it refers to more than %d others", types.MaxSchemas)}, nil
	}
	s := new(schema)
	s.appendJSON, s.fault = compile(append(documents, document{fmt.Sprintf("schema-%d", id), main.Schema}))
	return s, nil
}

// appendReferenced adds all that a schema refers to, each after what it needs.
func (r *registry) appendReferenced(ctx context.Context, documents []document, s sr.Schema, seen map[sr.SchemaReference]bool) ([]document, error) {
	for _, reference := range s.References {
		if seen[reference] || len(seen) > types.MaxSchemas {
			continue
		}
		seen[reference] = true
		// A version that has been deleted softly still serves the schemas that refer to it.
		other, err := r.client.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
		if err == nil {
			documents, err = r.appendReferenced(ctx, documents, other.Schema, seen)
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document{reference.Name, other.Schema.Schema})
	}
	return documents, nil
}

// checkRewritten stops a small record from growing without bound, as one full of empty values could.
func checkRewritten(dst []byte) error {
	if len(dst) > types.MaxMessageBytes {
		return fmt.Errorf("it is longer than %d bytes as JSON", types.MaxMessageBytes)
	}
	return nil
}
