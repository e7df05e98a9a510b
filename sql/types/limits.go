package types

// Every limit on input. Past one, a statement fails with a class 54 error.
const (
	// MaxMessageBytes bounds one protocol message, and so a statement's text, a set of
	// parameters and a COPY line. It holds an INSERT of a few hundred thousand rows.
	MaxMessageBytes = 64 << 20
	// MaxValueBytes bounds one value, so that a row always fits in a page of a merge.
	MaxValueBytes = 16 << 20
	// MaxVectorBytes bounds the variable-length data of one vector, whose offsets have 32 bits.
	MaxVectorBytes = 256 << 20
	// MaxKeyBytes bounds an encoded key, since each page's first key stays in memory.
	MaxKeyBytes = 4096
	// MaxColumns bounds the columns of a relation or a result, as PostgreSQL does.
	MaxColumns = 1600
)

// Limits on single values.
const (
	// MaxJSONDepth bounds the nesting of a JSON document, which is walked by recursion.
	MaxJSONDepth = 512
	// MaxNumericWeight and MaxNumericScale bound a numeric's digits before and after the point.
	// They are PostgreSQL's, and so is the error past them: 22003.
	MaxNumericWeight = 131072
	MaxNumericScale  = 16383
)
