//go:build unix

package plugin_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/colorfast/colorfast/adapter/api"
)

// Every method is called with every field set, each to a value of its own, and
// answers in the same way. A field that is dropped or swapped fails here.
func TestEveryFieldCrosses(t *testing.T) {
	m := reflect.ValueOf(launch(t, stubConfig(t, "mirror")))
	for method := range reflect.TypeFor[api.Monitor]().Methods() {
		if method.Name == "Close" {
			continue
		}
		t.Run(method.Name, func(t *testing.T) {
			var f filler
			args := []reflect.Value{reflect.ValueOf(t.Context())}
			for i := 1; i < method.Type.NumIn(); i++ {
				args = append(args, f.make(method.Type.In(i)))
			}
			results := m.MethodByName(method.Name).Call(args)
			if err := results[len(results)-1]; !err.IsNil() {
				t.Fatal(err)
			}
			if len(results) == 2 {
				got, want := results[0].Interface(), new(filler).make(results[0].Type()).Interface()
				if !reflect.DeepEqual(got, want) {
					t.Errorf("the host got\n%+v\nwant\n%+v", got, want)
				}
			}
		})
	}
}

// A filler makes values with no zero in them. Its strings are not UTF-8.
type filler struct{ n int }

func (f *filler) make(t reflect.Type) reflect.Value {
	f.n++
	v := reflect.New(t).Elem()
	switch {
	case t == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Date(2300+f.n, 1, 2, 3, 4, 5, f.n, time.UTC)))
	case t.Kind() == reflect.String:
		v.SetString(fmt.Sprintf("\xff\x00é%d", f.n))
	case t.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(-int64(f.n))
	case v.CanUint():
		v.SetUint(uint64(f.n%255 + 1))
	case v.CanFloat():
		v.SetFloat(float64(f.n) / 3)
	case t.Kind() == reflect.Slice:
		v = reflect.Append(v, f.make(t.Elem()), f.make(t.Elem()))
	case t.Kind() == reflect.Struct:
		for i := range t.NumField() {
			v.Field(i).Set(f.make(t.Field(i).Type))
		}
	default:
		panic("teach the filler about " + t.String())
	}
	return v
}

// arrived checks that args are what a filler makes.
func arrived(args ...any) error {
	var f filler
	for _, got := range args {
		if want := f.make(reflect.TypeOf(got)).Interface(); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("the plugin got\n%+v\nwant\n%+v", got, want)
		}
	}
	return nil
}

func filled[T any](args ...any) (T, error) {
	return new(filler).make(reflect.TypeFor[T]()).Interface().(T), arrived(args...)
}

// A mirror checks its arguments and returns a filled value.
type mirror struct{}

func (mirror) Close() error { return nil }
