package record

import (
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// target is a type, with the way to read a field as one.
type target struct {
	t     types.Type
	parse types.Parser
	// convert appends a field that is not null, or leaves dst as it was.
	convert func(d *Decoder, dst *types.Vector, to *target, f field) error
	element *target
}

func isTimestamp(t types.Type) bool {
	return !t.Array && (t.Kind == types.KindTimestamp || t.Kind == types.KindTimestampTZ)
}

func newTarget(t types.Type) target {
	to := target{t: t, parse: types.TextParser(t), convert: convertText}
	switch {
	case t.Array:
		to.convert, to.element = convertArray, new(newTarget(t.Elem()))
	case isTimestamp(t), t.Kind == types.KindDate:
		to.convert = convertTime
	case t.Kind == types.KindInt2, t.Kind == types.KindInt4, t.Kind == types.KindInt8:
		to.convert = convertInteger
	case t.Kind == types.KindJSON, t.Kind == types.KindJSONB:
		to.convert = convertJSON
	}
	return to
}

func convertText(d *Decoder, dst *types.Vector, to *target, f field) error {
	text, err := d.textOf(f)
	if err != nil {
		return err
	}
	return to.parse(dst, text, time.UTC)
}

func convertJSON(_ *Decoder, dst *types.Vector, to *target, f field) error {
	return to.parse(dst, f.bytes, time.UTC)
}

// convertInteger also takes 12.0 and 1e3, since JSON has only one kind of number.
func convertInteger(d *Decoder, dst *types.Vector, to *target, f field) error {
	err := convertText(d, dst, to, f)
	if err == nil || f.form != bare {
		return err
	}
	const longest = 19
	number, notNumber := types.ParseDecimal(f.bytes)
	if notNumber != nil || number.Magnitude() > longest {
		return err
	}
	return to.parse(dst, number.TrimScale().AppendString(nil), time.UTC)
}

func convertArray(d *Decoder, dst *types.Vector, to *target, f field) error {
	if f.form != bare || jsondoc.KindOf(f.bytes) != jsondoc.Array {
		return convertText(d, dst, to, f)
	}
	elements := &d.elements
	elements.Reset()
	elements.Type = to.element.t
	for members := jsondoc.Walk(f.bytes); members.Next(); {
		if elements.Len() == types.MaxArrayLength {
			return types.ErrArrayTooLong()
		}
		if element := fieldOf(members.Value); element.form == null {
			elements.AppendNull()
		} else if err := to.element.convert(d, elements, to.element, element); err != nil {
			return err
		}
	}
	return dst.AppendChecked(types.AppendArray(dst.Data, elements, 0, elements.Len()))
}
