// Package scripts_test runs the SQL scripts in testdata, each on a new server and in several ways that must all agree:
// by simple and extended protocol, with text and binary results, and with a flush, a merge or a restart after each write.
//
//	testdata/results   what statements return
//	testdata/plans     what EXPLAIN prints
//	testdata/postgres  also run on PostgreSQL, with tables for streams: rows, tags and SQLSTATEs must match there too
//
// A statement ends at a line that ends in ";". A line that ends in "\;" sends its statement together with
// the next, in one implicit transaction. These lines may follow a statement:
//
//	$ a | NULL   its parameters
//	< a→1        a line of data for COPY, in which → is a tab
//	<x 50 47     bytes of data for COPY, in hex
//	> ...        a line of the outcome: notices, then a header and rows, the data of a COPY, a tag or an error
//
// A statement with no outcome must succeed, with no rows and no notice. Between statements there may be:
//
//	-- text                      a comment
//	\clock 2026-03-01T12:00:00Z  sets the wall clock, which starts at noon of that day and stands still
//	\session name                switches to a connection, opening it if need be
//	\login user                  the same, for a connection as that user, with no password
//	\disconnect                  closes the current connection
//
// Each commit moves the server's clock a microsecond, so set the clock before a live read at a window's edge.
//
// `go test ./tests/scripts -update` rewrites the outcomes. Work out the right ones first, and read the difference.
package scripts_test
