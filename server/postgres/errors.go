package postgres

import (
	"crypto/x509"
	"errors"
	"net"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// upstreamError restates an error of pgconn's, whose own text has the address, the user and the database.
func upstreamError(err error) *types.Error {
	if sent, ok := errors.AsType[*pgconn.PgError](err); ok {
		return sentError(sent)
	}
	for cause := err; cause != nil; cause = errors.Unwrap(cause) {
		if several, ok := cause.(interface{ Unwrap() []error }); ok {
			// The last attempt is the one that settled it.
			return upstreamError(several.Unwrap()[len(several.Unwrap())-1])
		}
		err = cause
		if _, isLookup := errors.AsType[*net.DNSError](cause); isLookup {
			err = errors.New("its host name was not found")
			break
		} else if errors.As(cause, new(x509.HostnameError)) {
			err = errors.New("its certificate is for another host")
			break
		}
	}
	return types.Errorf(types.ConnectionFailure, "upstream: %v", err)
}

func sentError(sent *pgconn.PgError) *types.Error {
	failure := &types.Error{Code: types.Code(sent.Code), Message: "upstream: " + sent.Message, Detail: sent.Detail, Hint: sent.Hint}
	// These would repeat the user or the database.
	if refusal := map[string]string{
		"28P01": "password authentication failed",
		"28000": "it does not know the user, or its pg_hba.conf does not admit the connection",
		"3D000": "the database does not exist",
	}[sent.Code]; refusal != "" {
		failure.Message, failure.Detail = "upstream: "+refusal, ""
	}
	// A client would take these for the state of its own session.
	if strings.HasPrefix(sent.Code, "57") || strings.HasPrefix(sent.Code, "40") {
		failure.Code = types.ConnectionFailure
	}
	return failure
}

func errUnexpected(message pgproto3.BackendMessage) error {
	if sent, ok := message.(*pgproto3.ErrorResponse); ok {
		return sentError(pgconn.ErrorResponseToPgError(sent))
	}
	return types.Errorf(types.ConnectionFailure, "upstream: it ended the replication")
}

func hasCode(err error, code types.Code) bool { return err != nil && types.AsError(err).Code == code }

func errMalformed() error {
	return types.Errorf(types.ProtocolViolation, "upstream: it sent a malformed replication message")
}

func errUnfit(format string, args ...any) *types.Error {
	return types.Errorf(types.ObjectNotInPrerequisiteState, format, args...)
}

func errLost(format string, args ...any) error {
	return connector.Permanent(errUnfit(format, args...).WithDetail("Changes may have been lost.").
		WithHint("ALTER SOURCE ... RESUME SKIP LOST goes on from the present without them. A new source takes a new snapshot."))
}
