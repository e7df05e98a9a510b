package record

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/linker"
	"github.com/twmb/franz-go/pkg/sr"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// impliedProtobuf has the files that Confluent's serializers import without registering them.
var impliedProtobuf = map[string]string{
	"confluent/type/decimal.proto": `syntax = "proto3"; package confluent.type;
		message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }`,
	"confluent/meta.proto": `syntax = "proto3"; package confluent; import "google/protobuf/descriptor.proto";
		message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }` +
		metaOption("File", "file") + metaOption("Message", "message") + metaOption("Field", "field") + metaOption("Enum", "enum") + metaOption("EnumValue", "enum_value"),
}

func metaOption(owner, name string) string {
	return fmt.Sprintf("extend google.protobuf.%sOptions { Meta %s_meta = 1088; }", owner, name)
}

func compileProtobuf(documents []document) (func(dst, value []byte) ([]byte, error), error) {
	texts := maps.Clone(impliedProtobuf)
	for _, document := range documents {
		texts[document.name] = document.text
	}
	// Imports are found among these texts and the standard ones, never in a file.
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{Accessor: protocompile.SourceAccessorFromMap(texts)})}
	files, err := compiler.Compile(context.Background(), documents[len(documents)-1].name)
	if err != nil {
		return nil, err
	}
	// The compiler's own descriptors work out their properties anew on each use.
	file, err := protodesc.NewFile(protodesc.ToFileDescriptorProto(files[0]), linker.ResolverFromFile(files[0]))
	if err != nil {
		return nil, err
	}
	// A required field that is missing is left to its column to judge.
	options := proto.UnmarshalOptions{Merge: true, AllowPartial: true, DiscardUnknown: true, RecursionLimit: types.MaxJSONDepth}
	return func(dst, value []byte) ([]byte, error) {
		descriptor, rest, err := messageOf(file, value)
		if err != nil {
			return nil, err
		}
		message := dynamicpb.NewMessage(descriptor)
		if err := options.Unmarshal(rest, message); err != nil {
			return nil, err
		}
		return appendMessage(dst, message)
	}, nil
}

// messageOf reads the indexes that say which of a file's messages follows them.
func messageOf(file protoreflect.FileDescriptor, value []byte) (message protoreflect.MessageDescriptor, rest []byte, err error) {
	indexes, rest, err := new(sr.ConfluentHeader).DecodeIndex(value, types.MaxJSONDepth)
	messages := file.Messages()
	for _, i := range indexes {
		if i < 0 || i >= messages.Len() {
			return nil, nil, fmt.Errorf("it has no message at index %v", indexes)
		}
		message = messages.Get(i)
		messages = message.Messages()
	}
	if err != nil || message == nil {
		return nil, nil, errors.New("the index of its message is malformed")
	}
	return message, rest, nil
}

// appendMessage leaves out a field that is known not to be set. Any other has its zero value.
func appendMessage(dst []byte, m protoreflect.Message) (_ []byte, err error) {
	fields := m.Descriptor().Fields()
	switch d := m.Descriptor(); {
	case d.ParentFile().Package() == "google.protobuf":
		if spelled, known, err := appendWellKnown(dst, m); known {
			return spelled, err
		}
	case d.FullName() == "confluent.type.Decimal":
		if unscaled, scale := single(fields, "value", protoreflect.BytesKind), single(fields, "scale", protoreflect.Int32Kind); unscaled != nil && scale != nil {
			return appendDecimal(dst, m.Get(unscaled).Bytes(), int(m.Get(scale).Int()))
		}
	}
	dst = append(dst, '{')
	for i := 0; i < fields.Len() && err == nil; i++ {
		if f := fields.Get(i); !f.HasPresence() || f.HasDefault() || m.Has(f) {
			dst, err = appendField(appendName(dst, string(f.Name())), f, m.Get(f))
		}
	}
	return append(dst, '}'), err
}

// single returns nil unless the field is as expected, since a schema may give a familiar name to any message.
func single(fields protoreflect.FieldDescriptors, name protoreflect.Name, kind protoreflect.Kind) protoreflect.FieldDescriptor {
	if f := fields.ByName(name); f != nil && f.Kind() == kind && !f.IsList() {
		return f
	}
	return nil
}

func appendWellKnown(dst []byte, m protoreflect.Message) (_ []byte, known bool, err error) {
	fields := m.Descriptor().Fields()
	switch name := m.Descriptor().Name(); name {
	case "Timestamp", "Duration":
		whole, fraction := single(fields, "seconds", protoreflect.Int64Kind), single(fields, "nanos", protoreflect.Int32Kind)
		if whole == nil || fraction == nil {
			return nil, false, nil
		}
		var checker types.Checker
		micros := checker.Add(checker.Mul(m.Get(whole).Int(), 1e6), nanoseconds.micros(m.Get(fraction).Int()))
		if checker.Overflowed {
			return nil, true, fmt.Errorf("a %s is out of range", name)
		} else if name == "Duration" {
			return microseconds.appendLength(dst, micros), true, nil
		}
		return appendTime(dst, micros), true, nil
	case "Value":
		for i := range fields.Len() {
			if f := fields.Get(i); m.Has(f) && f.Kind() != protoreflect.EnumKind {
				dst, err = appendField(dst, f, m.Get(f))
				return dst, true, err
			}
		}
		return append(dst, "null"...), true, nil
	case "Struct", "ListValue", "BoolValue", "BytesValue", "StringValue", "DoubleValue", "FloatValue", "Int32Value", "Int64Value", "UInt32Value", "UInt64Value":
		if fields.Len() == 1 {
			dst, err = appendField(dst, fields.Get(0), m.Get(fields.Get(0)))
			return dst, true, err
		}
	}
	return nil, false, nil
}

func appendField(dst []byte, f protoreflect.FieldDescriptor, value protoreflect.Value) (_ []byte, err error) {
	switch {
	case f.IsList():
		dst = append(dst, '[')
		for i := 0; i < value.List().Len() && err == nil; i++ {
			dst, err = appendSingle(jsondoc.AppendComma(dst), f, value.List().Get(i))
		}
		return append(dst, ']'), err
	case f.IsMap():
		entries := map[string]protoreflect.Value{}
		for key, entry := range value.Map().Range {
			entries[key.String()] = entry
		}
		dst = append(dst, '{')
		for _, key := range slices.Sorted(maps.Keys(entries)) {
			if dst, err = appendSingle(appendName(dst, key), f.MapValue(), entries[key]); err != nil {
				return nil, err
			}
		}
		return append(dst, '}'), nil
	}
	return appendSingle(dst, f, value)
}

func appendSingle(dst []byte, f protoreflect.FieldDescriptor, value protoreflect.Value) ([]byte, error) {
	if err := checkRewritten(dst); err != nil {
		return nil, err
	}
	switch f.Kind() {
	case protoreflect.MessageKind, protoreflect.GroupKind:
		return appendMessage(dst, value.Message())
	case protoreflect.EnumKind:
		if named := f.Enum().Values().ByNumber(value.Enum()); named != nil {
			return jsondoc.AppendQuoted(dst, []byte(named.Name())), nil
		}
		return strconv.AppendInt(dst, int64(value.Enum()), 10), nil
	case protoreflect.BoolKind:
		return strconv.AppendBool(dst, value.Bool()), nil
	case protoreflect.StringKind:
		return jsondoc.AppendQuoted(dst, []byte(value.String())), nil
	case protoreflect.BytesKind:
		return appendBytes(dst, value.Bytes()), nil
	case protoreflect.FloatKind:
		return appendFloat(dst, value.Float(), 32), nil
	case protoreflect.DoubleKind:
		return appendFloat(dst, value.Float(), 64), nil
	case protoreflect.Uint32Kind, protoreflect.Uint64Kind, protoreflect.Fixed32Kind, protoreflect.Fixed64Kind:
		return strconv.AppendUint(dst, value.Uint(), 10), nil
	}
	return strconv.AppendInt(dst, value.Int(), 10), nil
}
