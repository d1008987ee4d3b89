// Package wire converts between the values of package api and the protocol's
// messages. Fields are matched by name, and one without a partner panics, so
// the two cannot drift apart unnoticed.
package wire

import (
	"fmt"
	"reflect"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"
)

// To converts a value to its message, or a message to its value. The two may
// share memory. An empty list becomes nil, and a time comes back in UTC.
func To[Dst, Src any](src Src) Dst {
	var dst Dst
	converter(reflect.TypeFor[Dst](), reflect.TypeFor[Src]())(reflect.ValueOf(&dst).Elem(), reflect.ValueOf(&src).Elem())
	return dst
}

// A Reply is the Go side of every reply message that has a value.
type Reply[T any] struct {
	Error error
	Value T
}

// A setter fills dst, which is zero, from src.
type setter func(dst, src reflect.Value)

type pair struct{ dst, src reflect.Type }

var converters sync.Map // pair to setter

func converter(dst, src reflect.Type) setter {
	set, ok := converters.Load(pair{dst, src})
	if !ok {
		set, _ = converters.LoadOrStore(pair{dst, src}, compile(dst, src))
	}
	return set.(setter)
}

// special holds the conversions that do not go field by field.
var special = map[pair]setter{}

func register[Dst, Src any](f func(Src) Dst) {
	special[pair{reflect.TypeFor[Dst](), reflect.TypeFor[Src]()}] = func(dst, src reflect.Value) {
		*dst.Addr().Interface().(*Dst) = f(*src.Addr().Interface().(*Src))
	}
}

func init() {
	register(EncodeError)
	register(DecodeError)
	register(func(t time.Time) *timestamppb.Timestamp {
		if t.IsZero() {
			return nil
		}
		return timestamppb.New(t)
	})
	register(func(t *timestamppb.Timestamp) time.Time {
		if t == nil {
			return time.Time{}
		}
		return t.AsTime()
	})
}

func compile(dst, src reflect.Type) setter {
	if set, ok := special[pair{dst, src}]; ok {
		return set
	}
	d, s := reflect.Zero(dst), reflect.Zero(src)
	switch {
	case src.AssignableTo(dst):
		return reflect.Value.Set
	case dst.Kind() == reflect.String && src.Kind() == reflect.String:
		return func(d, s reflect.Value) { d.SetString(s.String()) }
	case d.CanInt() && s.CanInt():
		return func(d, s reflect.Value) { d.SetInt(s.Int()) }
	case d.CanInt() && s.CanUint():
		return func(d, s reflect.Value) { d.SetInt(int64(s.Uint())) }
	case d.CanUint() && s.CanInt():
		return func(d, s reflect.Value) { d.SetUint(uint64(s.Int())) }
	case dst.Kind() == reflect.Pointer:
		set := compile(dst.Elem(), src)
		return func(d, s reflect.Value) {
			d.Set(reflect.New(dst.Elem()))
			set(d.Elem(), s)
		}
	case src.Kind() == reflect.Pointer:
		set := compile(dst, src.Elem())
		return func(d, s reflect.Value) {
			if !s.IsNil() {
				set(d, s.Elem())
			}
		}
	case dst.Kind() == reflect.Slice && src.Kind() == reflect.Slice:
		set := compile(dst.Elem(), src.Elem())
		return func(d, s reflect.Value) {
			d.Grow(s.Len())
			d.SetLen(s.Len())
			for i := range s.Len() {
				set(d.Index(i), s.Index(i))
			}
		}
	case dst.Kind() == reflect.Struct && src.Kind() == reflect.Struct:
		return compileStruct(dst, src)
	}
	panic(fmt.Sprintf("wire: cannot convert %v to %v", src, dst))
}

func compileStruct(dst, src reflect.Type) setter {
	type step struct {
		dst, src int
		set      setter
	}
	var steps []step
	for _, f := range exported(src) {
		to := partner(src, f, dst)
		steps = append(steps, step{to.Index[0], f.Index[0], compile(to.Type, f.Type)})
	}
	for _, f := range exported(dst) {
		partner(dst, f, src)
	}
	return func(d, s reflect.Value) {
		for _, st := range steps {
			st.set(d.Field(st.dst), s.Field(st.src))
		}
	}
}

// partner finds the field of other that has f's name, in any letter case: ID is Id in a message.
func partner(owner reflect.Type, f reflect.StructField, other reflect.Type) reflect.StructField {
	for _, g := range exported(other) {
		if strings.EqualFold(f.Name, g.Name) {
			return g
		}
	}
	panic(fmt.Sprintf("wire: %v.%s has no partner in %v: edit its .proto file and run go generate", owner, f.Name, other))
}

func exported(t reflect.Type) (fields []reflect.StructField) {
	for f := range t.Fields() {
		if f.IsExported() {
			fields = append(fields, f)
		}
	}
	return fields
}
