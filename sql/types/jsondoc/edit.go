package jsondoc

// These write jsonb's spacing, so what they keep in order needs no normalising.

// AppendMember adds a member to the open container at the end of dst. The key is quoted, or nil in an array.
func AppendMember(dst, key, value []byte) []byte {
	if dst = AppendComma(dst); key != nil {
		dst = append(append(dst, key...), ": "...)
	}
	return append(dst, value...)
}

// AppendFiltered adds a container with only the members that keep accepts.
func AppendFiltered(dst, container []byte, keep func(index int, member Members) bool) []byte {
	dst = append(dst, container[0])
	members := Walk(container)
	for i := 0; members.Next(); i++ {
		if keep(i, members) {
			dst = AppendMember(dst, members.Key, members.Value)
		}
	}
	return append(dst, container[len(container)-1])
}

// AppendJoined adds the members of two objects as one, whose keys may repeat. Any other
// two values make an array, in which an array stands for its elements.
func AppendJoined(dst, a, b []byte) []byte {
	kind, brackets := Array, "[]"
	if KindOf(a) == Object && KindOf(b) == Object {
		kind, brackets = Object, "{}"
	}
	dst = append(dst, brackets[0])
	for _, value := range [...][]byte{a, b} {
		if KindOf(value) == kind {
			value = value[1 : len(value)-1]
		}
		if len(value) != 0 {
			dst = AppendMember(dst, nil, value)
		}
	}
	return append(dst, brackets[1])
}

// AppendWithoutNulls adds value without the null fields of its objects, at any depth.
func AppendWithoutNulls(dst, value []byte) []byte {
	if KindOf(value).IsScalar() {
		return append(dst, value...)
	}
	dst = append(dst, value[0])
	for members := Walk(value); members.Next(); {
		if !members.object || KindOf(members.Value) != Null {
			dst = AppendWithoutNulls(AppendMember(dst, members.Key, nil), members.Value)
		}
	}
	return append(dst, value[len(value)-1])
}

// AppendIndented adds a jsonb value as jsonb_pretty prints it. It stops early once dst is longer than limit.
func AppendIndented(dst, value []byte, limit int) []byte {
	for i, depth := 0, 0; i < len(value) && len(dst) <= limit; i++ {
		switch c := value[i]; c {
		case '"':
			end := stringEnd(value, i)
			dst, i = append(dst, value[i:end]...), end-1
		case '[', '{':
			depth++
			if dst = append(dst, c); value[i+1] != ']' && value[i+1] != '}' {
				dst = appendNewLine(dst, depth)
			}
		case ']', '}':
			depth--
			dst = append(appendNewLine(dst, depth), c)
		case ',':
			dst, i = appendNewLine(append(dst, c), depth), i+1
		default:
			dst = append(dst, c)
		}
	}
	return dst
}

func appendNewLine(dst []byte, depth int) []byte {
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, "    "...)
	}
	return dst
}
