//go:build unix

package plugin_test

import (
	"context"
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

func (mirror) Begin(_ context.Context, r api.Request) (api.Run, error) {
	return filled[api.Run](r)
}

func (mirror) See(_ context.Context, run string, inputs []api.Input) error {
	return arrived(run, inputs)
}

func (mirror) Authorize(_ context.Context, c api.Call) (api.Verdict, error) {
	return filled[api.Verdict](c)
}

func (mirror) Observe(_ context.Context, r api.Result) (string, error) {
	return filled[string](r)
}

func (mirror) Retry(_ context.Context, run string) (api.Run, error) {
	return filled[api.Run](run)
}

func (mirror) End(_ context.Context, e api.Ending) error {
	return arrived(e)
}

func (mirror) Remember(_ context.Context, w api.Write) ([]string, error) {
	return filled[[]string](w)
}

func (mirror) Search(_ context.Context, q api.Query) ([]api.Memory, error) {
	return filled[[]api.Memory](q)
}

func (mirror) Memories(_ context.Context, l api.Listing) ([]api.Memory, error) {
	return filled[[]api.Memory](l)
}

func (mirror) History(_ context.Context, scope, conversation string, last int) ([]api.Memory, error) {
	return filled[[]api.Memory](scope, conversation, last)
}

func (mirror) SetHistory(_ context.Context, scope, conversation string, ids []string) error {
	return arrived(scope, conversation, ids)
}

func (mirror) Clear(_ context.Context, scope, conversation string) error {
	return arrived(scope, conversation)
}

func (mirror) State(_ context.Context, f api.Fact) (api.Fact, error) {
	return filled[api.Fact](f)
}

func (mirror) Facts(_ context.Context, scope string) ([]api.Fact, error) {
	return filled[[]api.Fact](scope)
}

func (mirror) Hold(_ context.Context, verdict string) (api.Approval, error) {
	return filled[api.Approval](verdict)
}

func (mirror) Approvals(_ context.Context, q api.ApprovalQuery) ([]api.Approval, error) {
	return filled[[]api.Approval](q)
}

func (mirror) Decide(_ context.Context, d api.Decision) (api.Approval, error) {
	return filled[api.Approval](d)
}

func (mirror) Claim(_ context.Context, approval string) (api.Approval, error) {
	return filled[api.Approval](approval)
}

func (mirror) Finish(_ context.Context, approval string, failed bool) error {
	return arrived(approval, failed)
}

func (mirror) Endorse(_ context.Context, memory, by string) (api.Memory, error) {
	return filled[api.Memory](memory, by)
}

func (mirror) Why(_ context.Context, id string) ([]api.Entry, error) {
	return filled[[]api.Entry](id)
}

func (mirror) Log(_ context.Context, q api.LogQuery) ([]api.Entry, error) {
	return filled[[]api.Entry](q)
}

func (mirror) Revoke(_ context.Context, r api.Revocation) (api.Impact, error) {
	return filled[api.Impact](r)
}

func (mirror) Lift(_ context.Context, revocation, by string) error {
	return arrived(revocation, by)
}

func (mirror) Forget(_ context.Context, e api.Erasure) (api.Impact, error) {
	return filled[api.Impact](e)
}

func (mirror) Checkpoint(_ context.Context) (api.Checkpoint, error) {
	return filled[api.Checkpoint]()
}

func (mirror) Verify(_ context.Context, checkpoint string) (api.Report, error) {
	return filled[api.Report](checkpoint)
}
