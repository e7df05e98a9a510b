package system

// Cause is the kind of reason for which a row was rejected.
type Cause int

// The causes.
const (
	// Unreadable is a record that did not become a row.
	Unreadable Cause = iota
	Late
	Constraint
	// Conflict is a row with the EVENT ID of another, and other contents.
	Conflict
	// Expression is a row on which an expression failed, such as one of a view.
	Expression
	causes
)

func (c Cause) String() string {
	return [causes]string{Unreadable: "unreadable", Late: "late", Constraint: "constraint", Conflict: "conflict", Expression: "expression"}[c]
}

// Counters says what became of the rows that were sent to a stream.
type Counters struct {
	Stored, Repeated int64
	Rejected         [causes]int64
}

// Add counts some more rows.
func (c *Counters) Add(more *Counters) {
	c.Stored, c.Repeated = c.Stored+more.Stored, c.Repeated+more.Repeated
	for cause, rows := range more.Rejected {
		c.Rejected[cause] += rows
	}
}

// AllRejected sums over the causes.
func (c Counters) AllRejected() (total int64) {
	for _, rows := range c.Rejected {
		total += rows
	}
	return total
}
