package console

import (
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/sql/types"
)

// endpoint answers a request with a value to send as JSON.
type endpoint func(r *http.Request) (reply any, err error)

// complaint is an error or a notice, as the pages get it.
type complaint struct {
	Severity string `json:"severity"`
	Code     string `json:"code"`
	Message  string `json:"message"`
	Detail   string `json:"detail,omitzero"`
	Hint     string `json:"hint,omitzero"`
	Where    string `json:"where,omitzero"`
	// Position counts characters from 1, in the whole text that was sent.
	Position int `json:"position,omitzero"`
}

func complaintOf(err error) *complaint {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return &complaint{Severity: e.Severity, Code: e.Code, Message: e.Message, Detail: e.Detail, Hint: e.Hint, Where: e.Where, Position: int(e.Position)}
	}
	if e, ok := errors.AsType[*types.Error](err); ok {
		return &complaint{Severity: "ERROR", Code: string(e.Code), Message: e.Message, Hint: e.Hint}
	}
	return &complaint{Severity: "FATAL", Code: string(types.ConnectionFailure), Message: "the connection to the server was lost", Detail: err.Error()}
}

// status goes by the class of the SQLSTATE.
func (c *complaint) status() int {
	switch c.Code[:2] {
	case "28":
		return http.StatusUnauthorized
	case "08", "53", "57":
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func (e endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	// A body that trickles in must not hold its connection for ever. Reading it to the end lifts the deadline.
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(time.Minute))
	}
	reply, err := e(r)
	w.Header().Set("Content-Type", "application/json")
	if err != nil {
		refusal := complaintOf(err)
		w.WriteHeader(refusal.status())
		reply = refusal
	}
	// It fails only if the client has gone.
	_ = json.NewEncoder(w).Encode(reply)
}

// readJSON insists on the media type, which no form on another site can send.
func readJSON[T any](r *http.Request, mostBytes int64) (body T, err error) {
	if media, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); media != "application/json" {
		return body, types.Errorf(types.InvalidParameterValue, "the request must be of type application/json")
	}
	text, err := io.ReadAll(io.LimitReader(r.Body, mostBytes+1))
	if int64(len(text)) > mostBytes {
		// A client that is still sending would see a broken connection, and not the reason.
		_, _ = io.CopyN(io.Discard, r.Body, types.MaxMessageBytes)
		return body, types.Errorf(types.ProgramLimitExceeded, "the console takes a request of at most %d bytes", mostBytes).WithHint("Use psql.")
	}
	if err == nil {
		err = json.Unmarshal(text, &body)
	}
	if err != nil {
		return body, types.Errorf(types.InvalidParameterValue, "cannot read the request: %v", err)
	}
	return body, nil
}
