package qdrant

import (
	"encoding/json/jsontext"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	pb "github.com/qdrant/go-client/qdrant"
	"github.com/tidwall/gjson"

	"github.com/colorfast/colorfast/adapter"
	"github.com/colorfast/colorfast/internal/filter"
)

const (
	scopeKey   = filter.Reserved + "_scope"
	shelfKey   = filter.Reserved + "_shelf"
	messageKey = filter.Reserved + "_message"
	// namespaceKey is the metadata key in which package langchain keeps a namespace.
	namespaceKey = "langchain_namespace"
)

// pointID returns nil for an ID that no point can have.
func pointID(id string) *pb.PointId {
	if canonical, ok := filter.CanonicalID(id); !ok || canonical != id {
		return nil
	}
	if strings.Contains(id, "-") {
		return pb.NewIDUUID(id)
	}
	n, _ := strconv.ParseUint(id, 10, 64)
	return pb.NewIDNum(n)
}

// pointIDs returns each of the IDs that a point can have, once.
func pointIDs(ids []string) []*pb.PointId {
	var out []*pb.PointId
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		if p := pointID(id); p != nil {
			out = append(out, p)
		}
	}
	return out
}

func idString(id *pb.PointId) string {
	if n, ok := id.GetPointIdOptions().(*pb.PointId_Num); ok {
		return strconv.FormatUint(n.Num, 10)
	}
	return id.GetUuid()
}

func checkFinite(vector []float32) error {
	for _, x := range vector {
		if !(x >= -math.MaxFloat32 && x <= math.MaxFloat32) {
			return invalid("a vector holds NaN or infinity; check the embedder")
		}
	}
	return nil
}

// encode returns a point without its vector.
func (b *Backend) encode(p *adapter.Point) (*pb.PointStruct, error) {
	out := &pb.PointStruct{Id: pointID(p.ID)}
	metadata := gjson.ParseBytes(p.Metadata)
	switch {
	case out.Id == nil:
		return nil, invalid("the point ID %.60q is not a canonical UUID or a whole number", p.ID)
	case !utf8.ValidString(p.Text) || !utf8.ValidString(p.Scope):
		return nil, invalid("a text or a scope is not valid UTF-8")
	case len(p.Metadata) > 0 && (!metadata.IsObject() || !p.Metadata.IsValid()):
		return nil, invalid("metadata must be a JSON object")
	}
	out.Payload = fields(metadata)
	for key := range out.Payload {
		if key == b.config.ContentKey || strings.HasPrefix(key, filter.Reserved) {
			return nil, invalid("the metadata key %.60q is reserved; rename it", key)
		}
	}
	if list := listFloats(out.Payload); list != nil {
		out.Payload[floatsKey] = list
	}
	out.Payload[b.config.ContentKey] = pb.NewValueString(p.Text)
	if p.Scope != "" {
		out.Payload[scopeKey] = pb.NewValueString(p.Scope)
	}
	if p.Shelf != "" {
		out.Payload[shelfKey] = pb.NewValueString(string(p.Shelf))
	}
	if p.Message {
		out.Payload[messageKey] = pb.NewValueBool(true)
	}
	return out, checkFinite(p.Vector)
}

func fields(object gjson.Result) map[string]*pb.Value {
	m := map[string]*pb.Value{}
	object.ForEach(func(key, v gjson.Result) bool {
		m[key.Str] = value(v)
		return true
	})
	return m
}

func value(v gjson.Result) *pb.Value {
	switch {
	case v.Type == gjson.String:
		return pb.NewValueString(v.Str)
	case v.Type == gjson.Number:
		if n, err := strconv.ParseInt(v.Raw, 10, 64); err == nil {
			return pb.NewValueInt(n)
		}
		return pb.NewValueDouble(v.Num)
	case v.IsBool():
		return pb.NewValueBool(v.Bool())
	case v.IsObject():
		return pb.NewValueStruct(&pb.Struct{Fields: fields(v)})
	case v.IsArray():
		list := &pb.ListValue{}
		for _, item := range v.Array() {
			list.Values = append(list.Values, value(item))
		}
		return pb.NewValueList(list)
	}
	return pb.NewValueNull()
}

// decode takes the payload apart. The text is under the first of the keys that
// langchaingo, Python LangChain and Mem0 use. All else but the hints is metadata,
// so the monitor's digest covers whatever another reader might take for the text.
func (b *Backend) decode(id *pb.PointId, payload map[string]*pb.Value) adapter.Point {
	p := adapter.Point{
		ID:      idString(id),
		Scope:   payload[scopeKey].GetStringValue(),
		Shelf:   adapter.Shelf(payload[shelfKey].GetStringValue()),
		Message: payload[messageKey].GetBoolValue(),
	}
	for _, key := range [...]string{b.config.ContentKey, filter.ContentKey, "page_content", "data"} {
		if text, ok := payload[key].GetKind().(*pb.Value_StringValue); ok {
			p.Text = text.StringValue
			delete(payload, key)
			break
		}
	}
	restoreFloats(payload)
	maps.DeleteFunc(payload, func(key string, _ *pb.Value) bool { return strings.HasPrefix(key, filter.Reserved) })
	if len(payload) > 0 {
		p.Metadata = appendObject(make([]byte, 0, 32*len(payload)), payload)
	}
	return p
}

// appendObject writes JSON in the form that the monitor takes digests of, which saves it a pass.
func appendObject(out []byte, fields map[string]*pb.Value) []byte {
	out = append(out, '{')
	for i, key := range slices.Sorted(maps.Keys(fields)) {
		if i > 0 {
			out = append(out, ',')
		}
		out, _ = jsontext.AppendQuote(out, key) // protobuf admits only valid UTF-8
		out = appendValue(append(out, ':'), fields[key])
	}
	return append(out, '}')
}

func appendValue(out []byte, v *pb.Value) []byte {
	switch v := v.GetKind().(type) {
	case *pb.Value_StringValue:
		out, _ = jsontext.AppendQuote(out, v.StringValue)
		return out
	case *pb.Value_IntegerValue:
		return strconv.AppendInt(out, v.IntegerValue, 10)
	case *pb.Value_BoolValue:
		return strconv.AppendBool(out, v.BoolValue)
	case *pb.Value_DoubleValue:
		if math.Abs(v.DoubleValue) <= math.MaxFloat64 {
			return append(out, jsontext.Float(v.DoubleValue).String()...)
		}
	case *pb.Value_StructValue:
		return appendObject(out, v.StructValue.GetFields())
	case *pb.Value_ListValue:
		out = append(out, '[')
		for i, item := range v.ListValue.GetValues() {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item)
		}
		return append(out, ']')
	}
	return append(out, "null"...)
}
