package ast

// The kinds of connector.
const (
	SourceObject ObjectKind = "source"
	SinkObject   ObjectKind = "sink"
)

// CreateConnector is CREATE SOURCE or CREATE SINK.
type CreateConnector struct {
	At
	Kind        ObjectKind
	Name        Name
	IfNotExists bool
	// Relation is the stream that a source fills, or what a sink reads.
	Relation Name
	// Version is 0 unless a sink names one of a materialized view.
	Version int
	// System is the other end, such as kafka.
	System  Ident
	Options []ConnectorOption
}

// ConnectorOption is name = value, or name = SECRET name.
type ConnectorOption struct {
	At
	Name, Value string
	// Secret says that Value is the name of a secret.
	Secret bool
}

// AlterConnector is ALTER SOURCE or ALTER SINK, with PAUSE or RESUME.
type AlterConnector struct {
	At
	Kind            ObjectKind
	Name            Name
	IfExists, Pause bool
	// SkipLost is RESUME SKIP LOST.
	SkipLost bool
}

func (*CreateConnector) statement() {}
func (*AlterConnector) statement()  {}
