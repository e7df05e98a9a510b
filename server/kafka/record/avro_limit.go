package record

import (
	"errors"
	"fmt"
	"strings"

	"github.com/twmb/avro"
)

// freeValues gives, by short name, the number of values in each record type that takes no bytes.
type freeValues map[string]int

// count returns the values in a type that takes no bytes, or else 0. It refuses a type of which a few bytes could decode to gigabytes.
func (f freeValues) count(node *avro.SchemaNode) (values int, err error) {
	shortName := func(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }
	var parts []*avro.SchemaNode
	switch node.Type {
	case "null":
		return 1, nil
	case "fixed":
		if node.Size == 0 {
			f[shortName(node.Name)] = 1
		}
		return f[shortName(node.Name)], nil
	case "array":
		if values, err = f.count(node.Items); values > 0 {
			err = errors.New("an array of items that take no bytes is not supported")
		}
		return 0, err
	case "map":
		parts = append(parts, node.Values)
	case "union":
		for i := range node.Branches {
			parts = append(parts, &node.Branches[i])
		}
	case "record", "error":
		for i := range node.Fields {
			parts = append(parts, &node.Fields[i].Type)
		}
	default:
		return f[shortName(node.Type)], nil
	}
	const most = 32
	takesBytes := node.Type == "map" || node.Type == "union"
	for _, part := range parts {
		inner, err := f.count(part)
		if values, takesBytes = values+inner, takesBytes || inner == 0; err != nil {
			return 0, err
		} else if values > most {
			return 0, fmt.Errorf("a type with more than %d values that take no bytes is not supported", most)
		}
	}
	if takesBytes {
		return 0, nil
	}
	f[shortName(node.Name)] = values + 1
	return values + 1, nil
}
