package types

import "time"

// Every limit on input. Past one, a statement fails with a class 54 error. A test holds docs/limits.md to this file.
const (
	// MaxMessageBytes bounds one protocol message, and so a statement's text, a set of
	// parameters and a COPY line. It holds an INSERT of a million short rows.
	MaxMessageBytes = 64 << 20
	// MaxDefinitionBytes bounds the files of one apply, which must fit in a message with each quote doubled.
	MaxDefinitionBytes = 16 << 20
	// MaxValueBytes bounds one value, so that a row always fits in a page of a merge.
	MaxValueBytes = 16 << 20
	// MaxVectorBytes bounds the variable-length data of one vector, whose offsets have 32 bits.
	MaxVectorBytes = 256 << 20
	// MaxStoredRowBytes bounds the values of a row that is written, since a merge holds one from each of its runs.
	MaxStoredRowBytes = MaxMessageBytes
	// MaxKeyBytes bounds an encoded key, since each page's first key stays in memory.
	MaxKeyBytes = 4096
	// MaxColumns bounds the columns of a relation or a result, as PostgreSQL does.
	MaxColumns = 1600
)

// Limits on single values.
const (
	// MaxJSONDepth bounds the nesting of a JSON document, which is walked by recursion.
	MaxJSONDepth = 512
	// MaxTemplateBytes bounds a template of to_char or to_timestamp, which takes 50 times that once read.
	MaxTemplateBytes = 16 << 10
	// MaxArrayLength bounds the elements of an array, which take a bit each if NULL but 9 bytes once unpacked.
	MaxArrayLength = 8 << 20
	// MaxNumericWeight and MaxNumericScale bound a numeric's digits before and after the point.
	// They are PostgreSQL's, and so is the error past them: 22003.
	MaxNumericWeight = 131072
	MaxNumericScale  = 16383
)

// Limits on LIKE and regular expressions.
const (
	// MaxPatternBytes bounds a regular expression, and MaxPatternDepth its nested groups, which
	// are read by recursion. MaxPatternInstructions bounds the memory of its compiled parts.
	MaxPatternBytes        = 256 << 10
	MaxPatternDepth        = 100
	MaxPatternInstructions = 1 << 20
	// MaxMatchSteps bounds, to a few seconds, the work on one value of a match that takes
	// quadratic time, since a statement is canceled only between batches.
	MaxMatchSteps = 1 << 28
)

// Limits on the options of aggregates. Each bounds the size of a state, and so of a tile.
const (
	// MaxAggregateK bounds the k of first_k, last_k and top_k.
	MaxAggregateK = 10_000
	// MaxHistogramBounds bounds the buckets of a histogram, which every group holds in full.
	MaxHistogramBounds = 10_000
	// MaxCompression bounds a t-digest, which has about four centroids for each unit of it.
	MaxCompression = 10_000
)

// Limits on what a statement may grow into as it is planned.
const (
	// MaxParams bounds the n of $n, since the protocol counts parameters in 16 bits.
	MaxParams = 65535
	// MaxViewDepth bounds the nesting of plain views, which are bound by recursion.
	MaxViewDepth = 100
	// MaxRelations and MaxExpandedExprs bound the relations that a statement reads, and the expressions
	// that it takes from its views. Views that each read the one before twice double both at each level.
	MaxRelations     = 2048
	MaxExpandedExprs = 1 << 20
	// MaxJoinedRelations and MaxJoinedColumns bound one FROM clause, whose joins each list all the columns before them.
	MaxJoinedRelations = 256
	MaxJoinedColumns   = 8192
	// MaxCalls bounds the aggregates and window functions of one SELECT, each of which is compared with the others.
	MaxCalls = 4096
	// MaxLookupKeys bounds the combinations that several = ANY terms make.
	MaxLookupKeys = 4 << 20
)

// Limits on SQL text.
const (
	// MaxTokens bounds the time to read one text. It holds a full message of two bytes a token.
	MaxTokens = 32 << 20
	// MaxQueryTokens bounds one query or expression, which takes ten times more memory a token
	// than the rows of an INSERT do. It holds an IN list of 200,000 items.
	MaxQueryTokens = 500_000
	// MaxTextQueryTokens bounds all the queries and expressions of one text together.
	MaxTextQueryTokens = 4 * MaxQueryTokens
	// MaxStatements bounds the statements of one text, whose trees are all held at once.
	MaxStatements = 250_000
	// MaxTreeDepth bounds brackets, and chains of operators, joins and set operations, so that
	// a pass may recurse and may look at a node's whole subtree.
	MaxTreeDepth = 1500
	// MaxQueryDepth bounds queries inside queries, where a name is looked up at every level.
	MaxQueryDepth = 100
	// MaxTerms bounds the terms of one AND or OR and the arms of one CASE, which add no depth
	// but may be compared in pairs.
	MaxTerms = 10_000
	// MaxRadixDigits bounds a hexadecimal, octal or binary literal, since turning it into
	// decimal takes more than linear time.
	MaxRadixDigits = 10_000
)

// MaxWindowsPerEvent bounds the windows of an ad hoc HOP that hold one event, since each makes
// a row. It allows a day that slides by the second. A materialized view makes no such rows.
const MaxWindowsPerEvent = 100_000

// Limits on a materialized view.
const (
	// MaxViewBranches bounds its UNION ALL arms, each of which every write pays for.
	MaxViewBranches = 256
	// MaxJoinMatches bounds the right rows that one left row joins. A joined row's arrival is made of its place among them.
	MaxJoinMatches = 1 << 16
	// MaxJoinPairs bounds the memory for the left rows of one key and time.
	MaxJoinPairs = 1 << 23
)

// Limits on a connection.
const (
	// MaxRowBytes bounds one row of a result, which is built whole before it is sent.
	MaxRowBytes = 256 << 20
	// MaxPreparedStatements and MaxPortals bound what a client that never closes them can pile up.
	MaxPreparedStatements = 10_000
	MaxPortals            = 1000
	// MaxPreparedBytes bounds the text of the named ones together, from which their plans can be made again.
	MaxPreparedBytes = 2 * MaxMessageBytes
	// MaxSettings and MaxSettingBytes bound the settings, all of which each SET copies.
	MaxSettings     = 1000
	MaxSettingBytes = 64 << 10
)

// MaxRejectedBytes is how much of a bad record lookback.rejected keeps, so that one refused for its size still fits there.
const MaxRejectedBytes = 1 << 20

// MaxPasswordBytes is far beyond any real password, and bounds the work of normalising one.
const MaxPasswordBytes = 1024

// Limits on a Kafka source.
const (
	// MaxSchemas bounds the schemas that a source keeps, and those that one refers to.
	MaxSchemas = 1024
	// MaxSchemaRecordBytes bounds an Avro or Protobuf record, which can take a hundred times that once decoded. It is twice Kafka's default.
	MaxSchemaRecordBytes = 2 << 20
	// MaxRecordBatchBytes bounds a batch of records once it is decompressed, which is done whole.
	MaxRecordBatchBytes = 64 << 20
)

// Limits on the ERASEs and steps of retention that one sink or subscription has yet to pass. Each keeps a snapshot from being reclaimed.
const (
	MaxPendingRewrites = 10_000
	MaxRewriteWait     = 10 * time.Minute
)

// Limits on the files that `lookback load` reads. A record may be as long as MaxMessageBytes.
const (
	// MaxFileColumns bounds the columns of a file, each of which has a cell in every record.
	MaxFileColumns = 16384
	// MaxZstdWindowBytes bounds the memory that a zstd file can claim. It is what `zstd --long` uses.
	MaxZstdWindowBytes = 128 << 20
	// MaxParquetPageBytes bounds a page of Parquet once it is decompressed. Writers aim for 1 MiB, and DuckDB for 100.
	MaxParquetPageBytes = 512 << 20
)
