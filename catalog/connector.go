package catalog

// The kinds of relation that move rows to or from another system. The one input of each is the
// stream that it fills or the relation that it reads. Its timeline holds its progress, and its
// version rises with each PAUSE or RESUME.
const (
	Source Kind = "source"
	Sink   Kind = "sink"
)

// Connector is the definition of a source or a sink.
type Connector struct {
	// System is the other end, in lower case.
	System  string
	Options []ConnectorOption
	// Initial is the progress before the first commit.
	Initial []byte `json:",omitzero"`
	Paused  bool   `json:",omitzero"`
	// SkipsLost says that this version was made by RESUME SKIP LOST.
	SkipsLost bool `json:",omitzero"`
}

// ConnectorOption is one option, as it was written.
type ConnectorOption struct {
	Name, Value string
	// Secret says that Value is the name of a secret.
	Secret bool `json:",omitzero"`
}
