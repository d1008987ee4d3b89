// Package progress carries, in a context, the function that long work reports to.
package progress

import "context"

type progressKey struct{}

// With returns a context that carries report.
func With(ctx context.Context, report func(done, total int64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Of returns the context's function, or one that does nothing.
func Of(ctx context.Context) func(done, total int64) {
	if report, ok := ctx.Value(progressKey{}).(func(done, total int64)); ok && report != nil {
		return report
	}
	return func(_, _ int64) {}
}
