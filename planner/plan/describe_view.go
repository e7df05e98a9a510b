package plan

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// Describe implements Leaf.
func (n *ReadRows) Describe() []string {
	return append([]string{n.verb(1) + " " + string(n.Relation.Kind) + " " + n.Relation.Name}, n.details()...)
}

// Describe implements Leaf.
func (n *ReadView) Describe() []string {
	title := n.verb(len(n.Aggregation.Groups)) + " view " + n.Relation.Name
	return append(append([]string{title}, n.details()...), n.Aggregation.describe()...)
}

func (a *Access) verb(keyParts int) string {
	switch len(a.Keys) {
	case 0:
		return "Scan"
	case keyParts:
		return "Lookup in"
	}
	return "Prefix scan of"
}

func (a *Access) details() []string {
	var lines, keys []string
	for _, term := range a.Keys {
		if keys = append(keys, FormatExpr(term.Value)); term.Any {
			keys[len(keys)-1] = "ANY (" + FormatExpr(term.Value) + ")"
		}
	}
	if keys != nil {
		lines = append(lines, "Key: "+strings.Join(keys, ", "))
	}
	if a.Passed != nil {
		lines = append(lines, "Only the keys passed, if they are few: "+FormatExpr(a.Passed.Key))
	}
	for _, bound := range a.Bounds {
		if bound.Upper {
			lines = append(lines, "Until: "+FormatExpr(bound.Value))
		} else {
			lines = append(lines, "From: "+FormatExpr(bound.Value))
		}
	}
	for _, bound := range a.KeyBounds {
		lines = append(lines, map[bool]string{false: "Keys from: ", true: "Keys until: "}[bound.Upper]+FormatExpr(bound.Value))
	}
	if a.End != nil {
		lines = append(lines, map[bool]string{false: "Earliest: ", true: "Latest: "}[a.End.Latest]+FormatExpr(a.End.Count))
	}
	if a.AsOf != nil {
		lines = append(lines, "As of: "+FormatExpr(a.AsOf))
	}
	if a.KnownAt != nil {
		lines = append(lines, "Known at: "+FormatExpr(a.KnownAt))
	}
	return lines
}

func (a *Aggregation) describe() []string {
	var lines []string
	if a.Fixed != nil {
		lines = append(lines, "Windows: "+[...]string{
			Tumble:  "tumble " + FormatLength(a.Fixed.Size),
			Hop:     "hop " + FormatLength(a.Fixed.Size) + " every " + FormatLength(a.Fixed.Slide),
			Session: "session with gap " + FormatLength(a.Fixed.Size),
		}[a.Fixed.Shape])
	}
	for _, call := range a.Calls {
		line := call.Window.String() + ": " + call.describe()
		if call.Fn.Linear {
			line += " (time linear in the window)"
		}
		lines = append(lines, line)
	}
	return append(lines, a.Finish.describeFilters("Having")...)
}

func (c *WindowedCall) describe() string {
	arguments := join(append(c.Args[:len(c.Args):len(c.Args)], c.Options...), ", ", FormatExpr)
	switch {
	case arguments == "":
		arguments = "*"
	case c.Fn.Distinct:
		arguments = "DISTINCT " + arguments
	}
	text := c.Fn.Name + "(" + arguments + ")"
	if len(c.Filter) > 0 {
		text += " FILTER (WHERE " + join(c.Filter, " AND ", FormatExpr) + ")"
	}
	return text
}

func (p *Pipeline) describeFilters(label string) []string {
	var lines []string
	for _, step := range p.Steps {
		if step.Column == nil {
			lines = append(lines, label+": "+FormatExpr(step.Expr))
		}
	}
	return lines
}

// String names a window by the usual half-open edges, (now - a, now - b].
func (w Window) String() string {
	newest := "now"
	if w.Newest > 0 {
		newest += " - " + FormatLength(w.Newest)
	}
	switch {
	case w == AllTime:
		return "Running"
	case w.Oldest == math.MaxInt64:
		return "Running until " + newest
	case w.Newest == 0:
		return "Rolling " + FormatLength(w.Oldest+1)
	}
	return "Rolling (now - " + FormatLength(w.Oldest+1) + ", " + newest + "]"
}

// FormatLength spells microseconds in the largest unit that divides them.
func FormatLength(micros int64) string {
	for _, unit := range []struct {
		name   string
		micros int64
	}{{"d", 86400e6}, {"h", 3600e6}, {"m", 60e6}, {"s", 1e6}, {"ms", 1e3}} {
		if micros%unit.micros == 0 {
			return fmt.Sprint(micros/unit.micros, unit.name)
		}
	}
	return fmt.Sprint(micros, "us")
}

// Describe returns the lines of EXPLAIN for a view's definition: what a read does, and then what a write does.
func (v *View) Describe(input string) []string {
	lines := []string{"Row by row"}
	if v.Aggregation != nil {
		lines[0] = "Aggregate over tiles and edge rows"
		for _, line := range v.Aggregation.describe() {
			lines = append(lines, "  "+line)
		}
	}
	if len(v.Stages) == 0 {
		return append(lines, "  Timeline of "+input)
	}
	for _, stage := range slices.Backward(v.Stages) {
		if stage.Join != nil {
			lines = append(lines, "  "+stage.Join.describe())
		}
		for _, inlet := range stage.Inlets {
			title := "  Timeline fed from " + inlet.FromName
			if parts := inlet.Outputs[:stage.KeyParts]; len(parts) > 0 {
				title += ", keyed by " + join(parts, ", ", FormatExpr)
			}
			lines = append(append(lines, title), inlet.describeFilters("    Filter")...)
		}
	}
	return lines
}

func (j *KeptJoin) describe() string {
	kind, match := "Join", "the rows in its time bound of "
	if j.Outer {
		kind = "Left join"
	}
	switch {
	case j.View != nil:
		match = "the row as of its time of "
	case j.Nearest:
		match = "the latest row of "
	}
	return kind + " each row of " + j.LeftName + " to " + match + j.RightName
}
