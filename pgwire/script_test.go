package pgwire_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/pgwire"
)

// conversations reads testdata/*.txt. A conversation is a "# title" and then lines of
// "> messages to send, split by |", "< the answers" and "= the committed total".
func conversations(tb testing.TB) map[string][]string {
	files, err := filepath.Glob("testdata/*.txt")
	check(tb, err)
	all := map[string][]string{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		check(tb, err)
		for block := range strings.SplitSeq(strings.TrimSpace(string(text)), "\n\n") {
			lines := strings.Split(block, "\n")
			all[lines[0][2:]] = lines[1:]
		}
	}
	return all
}

// scripted encodes messages. A name of "-" is the empty one, and Go's escapes apply to raw text.
func scripted(tb testing.TB, line string) (data []byte) {
	for text := range strings.SplitSeq(line, " | ") {
		verb, rest, _ := strings.Cut(text, " ")
		words := strings.Split(strings.ReplaceAll(rest, "-", ""), " ")
		raw, err := strconv.Unquote(`"` + rest + `"`)
		check(tb, err)
		var message []byte
		switch verb {
		case "Query":
			message = frame('Q', raw+"\x00")
		case "Parse":
			message = encode(&pgproto3.Parse{Name: words[0], Query: strings.Join(words[1:], " ")})
		case "ParseEcho":
			parse := &pgproto3.Parse{Query: "echo"}
			for _, word := range words {
				parse.ParameterOIDs = append(parse.ParameterOIDs, number(tb, word))
			}
			message = encode(parse)
		case "Bind":
			message = encode(scriptedBind(tb, words))
		case "Execute":
			message = encode(&pgproto3.Execute{Portal: words[0], MaxRows: number(tb, append(words, "0")[1])})
		case "Describe", "Close":
			message = frame(verb[0], words[0]+words[1]+"\x00")
		case "Raw":
			message = frame(raw[0], raw[1:])
		case "Bytes":
			message = []byte(raw)
		default:
			kinds := map[string]byte{"Sync": 'S', "Flush": 'H', "Terminate": 'X', "CopyData": 'd', "CopyDone": 'c', "CopyFail": 'f'}
			message = frame(kinds[verb], raw)
		}
		data = append(data, message...)
	}
	return data
}

// scriptedBind reads a portal, a statement, and then values, NULL, and format codes as in=1 or out=1.
func scriptedBind(tb testing.TB, words []string) *pgproto3.Bind {
	bind := &pgproto3.Bind{DestinationPortal: words[0], PreparedStatement: words[1]}
	for _, word := range words[2:] {
		switch key, code, _ := strings.Cut(word, "="); key {
		case "in":
			bind.ParameterFormatCodes = append(bind.ParameterFormatCodes, int16(number(tb, code)))
		case "out":
			bind.ResultFormatCodes = append(bind.ResultFormatCodes, int16(number(tb, code)))
		case "NULL":
			bind.Parameters = append(bind.Parameters, nil)
		default:
			value, err := strconv.Unquote(`"` + word + `"`)
			check(tb, err)
			bind.Parameters = append(bind.Parameters, []byte(value))
		}
	}
	return bind
}

func number(tb testing.TB, word string) uint32 {
	n, err := strconv.ParseUint(word, 10, 32)
	check(tb, err)
	return uint32(n)
}

func TestConversations(t *testing.T) {
	for title, lines := range conversations(t) {
		t.Run(title, func(t *testing.T) { converse(t, lines, func(c *client, data []byte) { c.send(data) }) })
		t.Run(title+", byte by byte", func(t *testing.T) {
			converse(t, lines, func(c *client, data []byte) {
				for i := range data {
					// The server may close as soon as it has seen a bad header.
					_, _ = c.socket.Write(data[i : i+1])
				}
			})
		})
	}
}

func converse(t *testing.T, lines []string, send func(*client, []byte)) {
	f := serve(t, pgwire.Config{})
	c, ended := f.connect(), false
	for _, line := range lines {
		switch kind, rest := line[0], line[2:]; kind {
		case '>':
			send(c, scripted(t, rest))
		case '<':
			c.expect(rest)
			ended = strings.HasSuffix(rest, "EOF")
		default:
			if got := f.committed.Load(); got != int64(number(t, rest)) {
				t.Errorf("committed %d, want %s", got, rest)
			}
		}
	}
	if !ended {
		c.send(frame('X', ""))
		c.expect("EOF")
	}
}

// A client that is cut off anywhere in a load has committed none of it.
func TestTruncatedLoadCommitsNothing(t *testing.T) {
	f := serve(t, pgwire.Config{})
	data := scripted(t, `Parse - load | Bind - - | Execute - | Sync | CopyData 1\n2 | CopyData \n3\n | CopyDone | Sync`)
	for n := range data {
		c := f.connect()
		c.send(bytes.Clone(data[:n]))
		check(t, c.socket.Close())
	}
	eventually(t, "the sessions close", func() bool { return f.sessions.Load() == 0 })
	if n := f.committed.Load(); n != 0 {
		t.Errorf("committed %d", n)
	}
}
