package pgwire

import "github.com/lookbackdb/lookback/pgwire/copyformat"

// CopyOptions is the checked option list of a COPY, from [copyformat.NewOptions].
type CopyOptions = copyformat.Options
